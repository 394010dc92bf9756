// One session with a SCORM 1.2 learning platform.

/**
 * Every argument and result is a string, "false" included.
 * @typedef {object} Api
 * @property {(nothing: "") => string} LMSInitialize
 * @property {(name: string) => string} LMSGetValue
 * @property {(name: string, value: string) => string} LMSSetValue
 * @property {(nothing: "") => string} LMSCommit
 * @property {(nothing: "") => string} LMSFinish
 * @property {() => string} LMSGetLastError
 */

const STATUS = "cmi.core.lesson_status";
const SCORE = "cmi.core.score.raw";
const DONE = ["completed", "passed", "failed"];

export class Platform {
  #api;
  #mayHaveScore;
  #openedAt = performance.now();
  /** @type {Record<string, string>} Values that the platform refused, which are sent again with the next record. */
  #unsent = {};

  /** @returns {Platform | undefined} */
  static connect() {
    const api = findApi(window) ?? findApi(top?.opener);
    return api && String(api.LMSInitialize("")) === "true" ? new Platform(api) : undefined;
  }

  /** @param {Api} api */
  constructor(api) {
    this.#api = api;
    const status = this.read(STATUS);
    this.#mayHaveScore = status === undefined || DONE.includes(status);
    this.record({ "cmi.core.exit": "suspend", ...(this.#mayHaveScore ? {} : { [STATUS]: "incomplete" }) });
  }

  /** @returns {boolean} Whether the platform has refused values that it was sent. */
  get isBehind() {
    return Object.keys(this.#unsent).length > 0;
  }

  /**
   * A failure also gives an empty string, which must not be taken for an empty record.
   * @param {string} name
   * @returns {string | undefined}
   */
  read(name) {
    const value = String(this.#api.LMSGetValue(name) ?? "");
    return value === "" && Number(this.#api.LMSGetLastError()) !== 0 ? undefined : value;
  }

  /**
   * Commits each time, since a request made while the page closes may be dropped.
   * @param {Record<string, string>} values
   */
  record(values) {
    const due = { ...this.#unsent, ...values };
    const all = { ...due, "cmi.core.session_time": timespan(performance.now() - this.#openedAt) };
    const results = Object.entries(all).map(([name, value]) => this.#api.LMSSetValue(name, value));
    const isKept = [...results, this.#api.LMSCommit("")].every((result) => String(result) === "true");
    this.#unsent = isKept ? {} : due;
  }

  /**
   * Records completion. Repeating a lesson never lowers its score.
   * @param {number} score
   */
  complete(score) {
    const held = this.read(SCORE);
    const best = Math.max(score, Number(held) || 0, Number(this.#unsent[SCORE]) || 0);
    const scores = { "cmi.core.score.min": "0", "cmi.core.score.max": "100", [SCORE]: String(best) };
    const mayBeLower = held === undefined && this.#mayHaveScore;
    this.record({ ...(mayBeLower ? {} : scores), [STATUS]: "completed" });
  }

  finish() {
    this.record({});
    this.#api.LMSFinish("");
  }
}

/**
 * @param {(Window & { API?: Api }) | null | undefined} frame
 * @returns {Api | undefined}
 */
function findApi(frame) {
  if (!frame) return undefined;
  try {
    if (frame.API) return frame.API;
  } catch {
    // This frame is of another origin, but its parent may not be.
  }
  return frame.parent === frame ? undefined : findApi(frame.parent);
}

/**
 * @param {number} ms
 * @returns {string} As in 0000:05:30.
 */
function timespan(ms) {
  const seconds = Math.floor(ms / 1000);
  const digits = (/** @type {number} */ value, count = 2) => String(Math.floor(value)).padStart(count, "0");
  return `${digits(seconds / 3600, 4)}:${digits((seconds / 60) % 60)}:${digits(seconds % 60)}`;
}
