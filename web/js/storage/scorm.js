// The store of a SCORM lesson: the platform's `cmi.suspend_data`, which follows the learner and not
// the computer.

import { pack, unpack } from "../element/saved.js";
import { Store } from "./store.js";

const SUSPEND_DATA = "cmi.suspend_data";
const MAX_CHARACTERS = 4096;
/** Each write is a request to the platform, so typing is not sent key by key. */
const WRITE_DELAY_MS = 2000;
/** What could not be read is kept under this key, and is never left out. */
const UNREAD = "unread-suspend-data";
/** When there is not room for everything, keys that begin with these come first, in this order. */
const PRIORITIES = ["unread-", "progress", "script:", "lesson:", "run:", "earlier:"];

export class ScormStore extends Store {
  #platform;
  /** @type {string | undefined} What the platform held when it was last read or written. */
  #known;
  /** @type {Map<string, string>} The entries that the platform holds. */
  #sent = new Map();
  /** @type {string[]} */
  #leftOut = [];
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;

  /** @param {import("./platform.js").Platform | undefined} platform */
  constructor(platform) {
    super();
    this.#platform = platform;
    this.#known = platform?.read(SUSPEND_DATA);
    if (this.#known) this.#load(this.#known);
  }

  /**
   * @override
   * @returns {import("./store.js").Condition}
   */
  condition() {
    return this.#known === undefined || this.#platform?.isBehind ? "no-platform" : "platform";
  }

  /** @override @type {Store["get"]} */
  get(key) {
    if (key === "progress") this.#reloadIfChanged();
    return super.get(key);
  }

  /** @override @type {Store["set"]} */
  set(key, text) {
    super.set(key, text);
    if (key === "progress") this.write();
    else this.#timer ??= setTimeout(() => this.write(), WRITE_DELAY_MS);
  }

  /** @override */
  unsaved() {
    return this.condition() === "platform" ? this.#leftOut : this.keys();
  }

  /** @override */
  flush() {
    super.flush();
    if (this.#timer !== undefined) this.write();
    return false;
  }

  /** Sends all that fits. */
  write() {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    // A record that could not be loaded is not written over.
    if (this.#known === undefined) return this.notify();
    this.#reloadIfChanged();
    /** @type {Map<string, string>} */
    const chosen = new Map();
    for (const key of this.keys().sort((a, b) => rank(a) - rank(b))) {
      // If a text no longer fits, its last version that did fit is kept.
      const fits = (/** @type {string | undefined} */ text) =>
        text !== undefined && packed(new Map(chosen).set(key, text)).length <= MAX_CHARACTERS;
      const text = [super.get(key), this.#sent.get(key)].find(fits);
      if (text !== undefined) chosen.set(key, text);
    }
    const wouldEraseUnread = this.keys().includes(UNREAD) && !chosen.has(UNREAD);
    if (!wouldEraseUnread) {
      this.#sent = chosen;
      this.#platform?.record({ [SUSPEND_DATA]: packed(chosen) });
      this.#known = this.#platform?.read(SUSPEND_DATA) ?? packed(chosen);
    }
    this.#leftOut = this.keys().filter((key) => this.#sent.get(key) !== super.get(key));
    this.notify();
  }

  /** Reads the record again, since another window may share the platform's session. */
  #reloadIfChanged() {
    const latest = this.#known === undefined ? undefined : this.#platform?.read(SUSPEND_DATA);
    if (!latest || latest === this.#known) return;
    this.#known = latest;
    this.#load(latest);
    this.notify();
  }

  /** @param {string} text */
  #load(text) {
    try {
      const { progress, kept } = unpack(text);
      if (progress !== undefined) super.set("progress", progress);
      for (const [key, value] of Object.entries(kept ?? {})) {
        super.set(key, typeof value === "string" ? value : JSON.stringify(value));
      }
      this.#sent = new Map(this.keys().map((key) => [key, super.get(key) ?? ""]));
    } catch {
      super.set(UNREAD, text);
    }
  }
}

/**
 * @param {Map<string, string>} entries
 * @returns {string} In ASCII, which is all that SCORM 1.2 promises to hold.
 */
function packed(entries) {
  const others = [...entries].filter(([key]) => key !== "progress").map(([key, text]) => [key, unquoted(text)]);
  const json = pack({ progress: entries.get("progress"), kept: others.length > 0 ? Object.fromEntries(others) : undefined });
  return json.replace(/[^ -~]/g, (letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/**
 * Parses a text that is JSON, since JSON nested in a string would waste room on backslashes.
 * @param {string} text
 * @returns {unknown}
 */
function unquoted(text) {
  try {
    return text.startsWith("{") ? JSON.parse(text) : text;
  } catch {
    return text;
  }
}

/**
 * @param {string} key
 * @returns {number}
 */
function rank(key) {
  const index = PRIORITIES.findIndex((start) => key.startsWith(start));
  return index < 0 ? PRIORITIES.length : index;
}
