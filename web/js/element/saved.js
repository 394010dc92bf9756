// What `save()` gives, and where an element keeps a learner's progress between visits.

/** @typedef {{ progress?: string, run?: string }} Saved */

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
  const { progress, run } = saved;
  if ([progress, run].some((it) => it !== undefined && typeof it !== "string")) {
    throw new Error(refusal);
  }
  return { progress, run };
}

/** One lesson's, or the course's, place in the host's storage, which a browser may refuse. */
export class Shelf {
  #key;

  /** @param {import("./attributes.js").Wishes} wishes */
  constructor({ kind, name, src, text, mayStore }) {
    const title = /^title:\s*(.*)/m.exec(text ?? "")?.[1];
    const subject = kind === "course" ? "" : (name ?? src ?? `${location.pathname}#${title}`);
    this.#key = mayStore ? `${FORMAT}:${kind}:${subject}` : undefined;
  }

  /** @returns {string | undefined} The progress. */
  read() {
    try {
      return this.#key && unpack(localStorage.getItem(this.#key)).progress;
    } catch {
      return undefined;
    }
  }

  /** @param {string | undefined} progress */
  write(progress) {
    if (this.#key === undefined) return;
    try {
      if (progress === undefined) localStorage.removeItem(this.#key);
      else localStorage.setItem(this.#key, pack({ progress }));
    } catch {
      // The progress then lasts as long as the element does.
    }
  }
}
