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
  #mayHaveMark;
  #openedAt = performance.now();
  /** @type {Record<string, string>} What it has refused is sent again with the next record. */
  #refused = {};

  /** @returns {Platform | undefined} */
  static connect() {
    const api = apiAbove(window) ?? apiAbove(top?.opener);
    return api && String(api.LMSInitialize("")) === "true" ? new Platform(api) : undefined;
  }

  /** @param {Api} api */
  constructor(api) {
    this.#api = api;
    const status = this.read(STATUS);
    this.#mayHaveMark = status === undefined || DONE.includes(status);
    this.record({ "cmi.core.exit": "suspend", ...(this.#mayHaveMark ? {} : { [STATUS]: "incomplete" }) });
  }

  /** @returns {boolean} Whether it lacks something that it was sent. */
  get isBehind() {
    return Object.keys(this.#refused).length > 0;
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
    const due = { ...this.#refused, ...values };
    const all = { ...due, "cmi.core.session_time": timespan(performance.now() - this.#openedAt) };
    const results = Object.entries(all).map(([name, value]) => this.#api.LMSSetValue(name, value));
    const isKept = [...results, this.#api.LMSCommit("")].every((result) => String(result) === "true");
    this.#refused = isKept ? {} : due;
  }

  /**
   * Going through a lesson again never lowers its mark.
   * @param {number} score
   */
  complete(score) {
    const held = this.read(SCORE);
    const best = Math.max(score, Number(held) || 0, Number(this.#refused[SCORE]) || 0);
    const mark = { "cmi.core.score.min": "0", "cmi.core.score.max": "100", [SCORE]: String(best) };
    const mayBeLower = held === undefined && this.#mayHaveMark;
    this.record({ ...(mayBeLower ? {} : mark), [STATUS]: "completed" });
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
function apiAbove(frame) {
  if (!frame) return undefined;
  try {
    if (frame.API) return frame.API;
  } catch {
    // It is of another origin, which the one above it need not be.
  }
  return frame.parent === frame ? undefined : apiAbove(frame.parent);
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
