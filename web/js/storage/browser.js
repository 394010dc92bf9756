// The store of the page, the element, the iframe and the single file: the browser's own storage.

import { Store } from "./store.js";

/** Matches every key of the page and of the element. */
const OWN_KEYS = /^setpoint(-lab)?:/;
/** This key is written and removed at once, to tell other tabs to forget everything. */
const FORGET = "setpoint:forget";
/**
 * A random id that is removed when everything is forgotten. Each tab has a copy, by which it knows
 * that its own keys are stale.
 */
const GENERATION = "setpoint:generation";
/** These hold no work, so the later of two versions is enough. */
const REPLACEABLE = ["settings", "history", "identity"];
/** @type {Set<BrowserStore>} A document gets no event for its own writes, so its stores notify each other. */
const LISTENING = new Set();

export class BrowserStore extends Store {
  #scope;
  #onForgotten;
  #local = storage("localStorage");
  #session = storage("sessionStorage");
  /** @type {Map<string, string>} The entries that the browser refused to store. */
  #unsaved = new Map();
  /** @type {Set<string>} Keys that hold a text that could be neither read nor moved. */
  #protected = new Set();
  /** @type {string[]} */
  #claimedElsewhere = [];
  /** @type {{ name: string, release: AbortController } | undefined} */
  #claim;
  /** @type {AbortController | undefined} */
  #events;
  #isForgotten = false;

  /**
   * @param {string} scope What its keys begin with.
   * @param {() => void} onForgotten Must start the simulator again, with a new store.
   */
  constructor(scope, onForgotten) {
    super();
    this.#scope = scope;
    this.#onForgotten = onForgotten;
    if (this.#hasMissedForgetting()) removeOwnKeys(this.#session);
  }

  /**
   * @override
   * @returns {import("./store.js").Condition}
   */
  condition() {
    if (!this.#local) return "refused";
    // No API tells when storage will be discarded. Every browser on an iPhone is Safari inside.
    if (!navigator.vendor.startsWith("Apple")) return "kept";
    const isThirdParty = [...(location.ancestorOrigins ?? [])].some((above) => above !== origin);
    return isThirdParty ? "safari-frame" : "safari";
  }

  /** @override */
  keys() {
    const stored = this.#within(Object.keys(this.#local ?? {})).filter((key) => !this.#protected.has(key));
    return [...new Set([...stored, ...this.#unsaved.keys()])];
  }

  /** @override @type {Store["get"]} */
  get(key) {
    if (this.#unsaved.has(key) || this.#protected.has(key)) return this.#unsaved.get(key);
    return this.#local?.getItem(this.#name(key)) ?? undefined;
  }

  /** @override @type {Store["set"]} */
  set(key, text) {
    if (this.#isForgotten) return;
    this.#unsaved.delete(key);
    if (text !== undefined) this.#unsaved.set(key, text);
    else if (!this.#protected.has(key)) this.#local?.removeItem(this.#name(key));
    this.#writeUnsaved();
    for (const other of LISTENING) {
      if (other !== this && other.#scope === this.#scope) other.notify();
    }
  }

  /** @override @type {Store["rename"]} */
  rename(key, newKey) {
    this.set(newKey, this.get(key));
    if (this.#unsaved.has(newKey)) this.#protected.add(key);
    this.set(key, undefined);
  }

  /** @override */
  flush() {
    this.#writeUnsaved();
    return super.flush();
  }

  /** @override */
  unsaved() {
    return [...this.#unsaved.keys()];
  }

  /** @override @type {Store["getForTab"]} */
  getForTab(key) {
    return this.#session?.getItem(this.#name(key)) ?? super.getForTab(key);
  }

  /** @override @type {Store["setForTab"]} */
  setForTab(key, text) {
    if (this.#isForgotten) return;
    super.setForTab(key, text);
    if (text !== undefined) this.#noteGeneration();
    // An older text must not outlast one that did not fit.
    if (text === undefined || !write(this.#session, this.#name(key), text)) this.#session?.removeItem(this.#name(key));
  }

  /** @override @type {Store["forgetForTab"]} */
  forgetForTab(prefix) {
    super.forgetForTab(prefix);
    for (const key of this.#within(Object.keys(this.#session ?? {}))) {
      if (key.startsWith(prefix)) this.setForTab(key, undefined);
    }
  }

  /**
   * Claims a key with a Web Lock, which is released however its tab ends. Without HTTPS there are
   * no locks: a second tab then opens the same run, and whichever finds it changed continues with a
   * copy.
   * @override @type {Store["claim"]}
   */
  claim(key) {
    if (this.#claim?.name === this.#name(key)) return;
    this.#claim?.release.abort();
    this.#claim = { name: this.#name(key), release: new AbortController() };
    const { signal } = this.#claim.release;
    const hold = () => new Promise((release) => signal.addEventListener("abort", release));
    navigator.locks?.request(this.#claim.name, { mode: "shared", signal }, hold).catch(() => undefined);
  }

  /** @override */
  claimedElsewhere() {
    return this.#claimedElsewhere;
  }

  /** @override */
  async refresh() {
    const locks = await navigator.locks?.query().catch(() => undefined);
    const names = (locks?.held ?? []).map((lock) => lock.name ?? "");
    this.#claimedElsewhere = this.#within(names.filter((name) => name !== this.#claim?.name));
    this.notify();
  }

  /** @override */
  forgetEverything() {
    // This makes room for the message. Each tab that receives it removes what it has written since.
    removeOwnKeys(this.#local);
    write(this.#local, FORGET, "now");
    for (const store of [...LISTENING]) store.#forget();
  }

  /** @override @type {Store["listen"]} */
  listen(changed, leaving) {
    super.listen(changed, leaving);
    LISTENING.add(this);
    this.#events = new AbortController();
    const options = { signal: this.#events.signal };
    addEventListener("storage", (event) => this.#onStorageEvent(event), options);
    addEventListener("visibilitychange", () => this.flush(), options);
    addEventListener("pagehide", () => this.flush(), options);
    addEventListener("beforeunload", (event) => this.flush() && event.preventDefault(), options);
    // A page in the back/forward cache receives no storage events.
    addEventListener("pageshow", () => this.#onPageShow(), options);
  }

  /** @override */
  stopListening() {
    super.stopListening();
    LISTENING.delete(this);
    this.#events?.abort();
    this.#claim?.release.abort();
    this.#claim = undefined;
  }

  /** @param {StorageEvent} event */
  #onStorageEvent({ key, newValue }) {
    if (key === FORGET && newValue !== null) return this.#forget();
    for (const written of this.#within([key ?? ""])) {
      // This tab's text was made from an older one, and so must not replace the other's.
      if (this.#unsaved.has(written) && !REPLACEABLE.includes(written)) {
        this.#unsaved.set(`unread-${written}-${randomId()}`, this.#unsaved.get(written) ?? "");
      }
      this.#unsaved.delete(written);
      this.#writeUnsaved();
      this.notify();
    }
  }

  #writeUnsaved() {
    for (const [key, text] of this.#unsaved) {
      if (!this.#protected.has(key) && write(this.#local, this.#name(key), text)) this.#unsaved.delete(key);
    }
  }

  /** @returns {boolean} Whether everything was forgotten while this tab was showing another page. */
  #hasMissedForgetting() {
    const known = this.#session?.getItem(GENERATION);
    return Boolean(known) && known !== this.#local?.getItem(GENERATION);
  }

  #noteGeneration() {
    const generation = this.#local?.getItem(GENERATION) ?? this.#session?.getItem(GENERATION) ?? randomId();
    if (write(this.#local, GENERATION, generation)) write(this.#session, GENERATION, generation);
  }

  #onPageShow() {
    if (this.#hasMissedForgetting()) this.#end();
    else this.notify();
  }

  #forget() {
    removeOwnKeys(this.#local);
    this.#end();
  }

  #end() {
    this.#isForgotten = true;
    this.stopListening();
    removeOwnKeys(this.#session);
    queueMicrotask(this.#onForgotten);
  }

  /**
   * The empty key names the scope itself, under which the first release kept a tab's runs and a lab's progress.
   * @param {string} key
   * @returns {string}
   */
  #name(key) {
    return key ? `${this.#scope}:${key}` : this.#scope;
  }

  /**
   * @param {string[]} names
   * @returns {string[]} The keys of those that belong to this store.
   */
  #within(names) {
    const prefix = `${this.#scope}:`;
    return names.filter((name) => name.startsWith(prefix)).map((name) => name.slice(prefix.length));
  }
}

/**
 * Returns a storage area, if it is allowed. Where it is not, even reading the property throws.
 * @param {"localStorage" | "sessionStorage"} name
 * @returns {Storage | undefined}
 */
export function storage(name) {
  try {
    return globalThis[name] ?? undefined;
  } catch {
    return undefined;
  }
}

/**
 * @param {Storage | undefined} area
 * @param {string} name
 * @param {string} text
 * @returns {boolean} Whether the write succeeded.
 */
function write(area, name, text) {
  try {
    area?.setItem(name, text);
    return area !== undefined;
  } catch {
    return false;
  }
}

/** @returns {string} */
function randomId() {
  return Math.random().toString(16).slice(2, 10);
}

/** @param {Storage | undefined} area */
function removeOwnKeys(area) {
  for (const name of Object.keys(area ?? {})) {
    if (OWN_KEYS.test(name)) area?.removeItem(name);
  }
}
