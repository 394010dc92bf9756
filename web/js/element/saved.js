// The format that `save()` returns, and that a SCORM platform stores.

/**
 * @typedef {object} Saved
 * @property {string} [progress]
 * @property {string} [run]
 * @property {Record<string, unknown>} [kept] The rest of a SCORM lesson's store.
 */

const FORMAT = "setpoint-lab";
const VERSION = 1;

/**
 * @param {Saved} saved
 * @returns {string}
 */
export function pack(saved) {
  return JSON.stringify({ format: FORMAT, version: VERSION, ...saved });
}

/**
 * @param {unknown} text
 * @returns {Saved}
 */
export function unpack(text) {
  const invalid = "This is not what a lab's save() gave.";
  let saved;
  try {
    saved = JSON.parse(String(text));
  } catch (cause) {
    throw new Error(invalid, { cause });
  }
  if (saved?.format !== FORMAT) throw new Error(invalid);
  if (saved.version > VERSION) throw new Error("This was saved by a newer Setpoint.");
  const { progress, run, kept } = saved;
  if ([progress, run].some((field) => field !== undefined && typeof field !== "string")) {
    throw new Error(invalid);
  }
  return { progress, run, kept };
}
