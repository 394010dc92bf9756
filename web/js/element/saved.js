// What `save()` gives, and what a SCORM platform holds.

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
  const refusal = "This is not what a lab's save() gave.";
  let saved;
  try {
    saved = JSON.parse(String(text));
  } catch (cause) {
    throw new Error(refusal, { cause });
  }
  if (saved?.format !== FORMAT) throw new Error(refusal);
  if (saved.version > VERSION) throw new Error("This was saved by a newer Setpoint.");
  const { progress, run, kept } = saved;
  if ([progress, run].some((it) => it !== undefined && typeof it !== "string")) {
    throw new Error(refusal);
  }
  return { progress, run, kept };
}
