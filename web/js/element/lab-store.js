// An element's store. It outlives the simulators that the element starts, since it may hold in
// memory what the browser refused to store.

import { BrowserStore } from "../storage/browser.js";
import { START_FRESH, Store } from "../storage/store.js";
import { inlineText } from "./attributes.js";
import { noteIdentity, scopeOf } from "./scope.js";

/** @typedef {import("./attributes.js").LabConfig} LabConfig */

/** These keys are defined in web/src/storage/keys.rs. */
const PROGRESS = "progress";
const PROGRESS_IS_FROM_HOST = "progress-is-hosts";
const LESSON_RUN = "lesson:";

export class LabStore {
  #element;
  #hostStore;
  #restart;
  /** @type {Store | undefined} */
  #store;
  /** @type {LabConfig | undefined} */
  #config;

  /**
   * @param {HTMLElement} element
   * @param {Store | undefined} hostStore
   * @param {() => void} restart Called once everything has been forgotten.
   */
  constructor(element, hostStore, restart) {
    this.#element = element;
    this.#hostStore = hostStore;
    this.#restart = restart;
  }

  /** @returns {boolean} */
  get hasLessons() {
    return this.#config?.kind === "lesson" || this.#config?.kind === "course";
  }

  /** @returns {string | undefined} */
  get progress() {
    return this.#store?.get(PROGRESS);
  }

  /**
   * @param {LabConfig} config
   * @returns {Store}
   */
  open(config) {
    if (JSON.stringify(config) !== JSON.stringify(this.#config)) this.close();
    this.#config = config;
    return (this.#store ??= this.#hostStore ?? this.#create(config));
  }

  close() {
    this.#store = undefined;
  }

  /** Makes the next simulator start without resuming a run. */
  startFresh() {
    this.#store?.setForTab(START_FRESH, "true");
  }

  /** Makes the next simulator start from the beginning, with no progress. */
  reset() {
    const store = this.#store;
    if (!store) return;
    const steps = store.keys().filter((key) => key.startsWith(LESSON_RUN));
    for (const key of [PROGRESS, PROGRESS_IS_FROM_HOST, ...steps]) store.set(key, undefined);
    store.forgetForTab(LESSON_RUN);
    this.startFresh();
  }

  /**
   * Replaces the progress that the next simulator starts with. A host may restore what it saved on
   * every visit, so the current step is kept, unless it lies beyond that progress.
   * @param {string | undefined} progress
   */
  restore(progress) {
    if (!this.#store || progress === this.progress) return;
    this.#store.set(PROGRESS, progress);
    this.#store.set(PROGRESS_IS_FROM_HOST, progress && "true");
    this.#store.forgetForTab(LESSON_RUN);
  }

  noteIdentity() {
    const text = this.#config?.kind === "lesson" ? this.#config.text : undefined;
    if (this.#store?.keys().length && text !== undefined) noteIdentity(this.#store, text);
  }

  /**
   * @param {LabConfig} config
   * @returns {Store}
   */
  #create(config) {
    if (!config.mayStore) return new Store();
    const others = [...document.querySelectorAll("setpoint-lab")].filter((lab) => lab !== this.#element);
    const neighbors = others.map((lab) => inlineText(lab) ?? "");
    return new BrowserStore(scopeOf(config, neighbors), () => {
      this.close();
      this.#restart();
    });
  }
}
