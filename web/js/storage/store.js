// The base class of the stores that keep a user's work, as strings under keys. web/src/storage
// defines the keys.

/**
 * How long what is written will last. `kept` needs no warning. With `off`, the host wants nothing
 * kept.
 * @typedef {"kept" | "off" | "refused" | "safari" | "safari-frame" | "platform" | "no-platform"} Condition
 */

/**
 * @typedef {object} Listener
 * @property {() => void} changed Another tab has written, or the condition has changed.
 * @property {() => boolean} leaving Saves what is due. Tells whether the browser should ask before it leaves.
 */

/**
 * A per-tab key. While it is set, the next simulator resumes no run, and leaves the stored ones as
 * they are.
 */
export const START_FRESH = "afresh";

/** Keeps everything in memory, for as long as the object lives. The other stores extend it. */
export class Store {
  /** @type {Map<string, string>} */
  #entries = new Map();
  /** @type {Map<string, string>} */
  #tabEntries = new Map();
  /** @type {Listener | undefined} */
  #listener;

  /** @returns {Condition} */
  condition() {
    return "off";
  }

  /** @returns {string[]} */
  keys() {
    return [...this.#entries.keys()];
  }

  /**
   * @param {string} key
   * @returns {string | undefined}
   */
  get(key) {
    return this.#entries.get(key);
  }

  /**
   * Never fails. What could not be written can still be read, and is listed by `unsaved`.
   * @param {string} key
   * @param {string | undefined} text Without one, the key is removed.
   */
  set(key, text) {
    setOrDelete(this.#entries, key, text);
  }

  /**
   * Moves a text to another key. It must not be written over until it is safe there.
   * @param {string} key
   * @param {string} newKey
   */
  rename(key, newKey) {
    this.set(newKey, this.get(key));
    this.set(key, undefined);
  }

  /** @returns {string[]} The keys whose texts will be lost when the page closes. */
  unsaved() {
    return [];
  }

  /**
   * As `get`, for what belongs to this tab alone.
   * @param {string} key
   * @returns {string | undefined}
   */
  getForTab(key) {
    return this.#tabEntries.get(key);
  }

  /**
   * @param {string} key
   * @param {string | undefined} text
   */
  setForTab(key, text) {
    setOrDelete(this.#tabEntries, key, text);
  }

  /** @param {string} prefix The prefix of the per-tab keys to remove. */
  forgetForTab(prefix) {
    for (const key of this.#tabEntries.keys()) {
      if (key.startsWith(prefix)) this.#tabEntries.delete(key);
    }
  }

  /** @type {(key: string) => void} Tells other tabs that this one has the key open, and no other. */
  claim() {}

  /** @returns {string[]} The keys that other tabs had open at the last `refresh`. */
  claimedElsewhere() {
    return [];
  }

  /** Looks at what other tabs have open, and tells the listener. */
  async refresh() {}

  /** Removes all that Setpoint has kept in this browser for this site. */
  forgetEverything() {}

  /**
   * @param {Listener["changed"]} changed
   * @param {Listener["leaving"]} leaving
   */
  listen(changed, leaving) {
    this.#listener = { changed, leaving };
  }

  stopListening() {
    this.#listener = undefined;
  }

  /** @returns {boolean} Whether the browser should ask before it leaves. */
  flush() {
    return this.#listener?.leaving() ?? false;
  }

  /** Notifies the listener in a microtask, since the simulator may be in the middle of a call. */
  notify() {
    queueMicrotask(() => this.#listener?.changed());
  }
}

/**
 * @param {Map<string, string>} entries
 * @param {string} key
 * @param {string | undefined} text
 */
function setOrDelete(entries, key, text) {
  if (text === undefined) entries.delete(key);
  else entries.set(key, text);
}
