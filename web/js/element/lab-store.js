// An element's store. It outlives the simulators that the element starts, since it may hold what the browser refused.

import { BrowserStore } from "../storage/browser.js";
import { START_AFRESH, Store } from "../storage/store.js";
import { inlineText } from "./attributes.js";
import { noteIdentity, scopeOf } from "./scope.js";

/** @typedef {import("./attributes.js").Wishes} Wishes */

/** These keys belong to web/src/storage. */
const PROGRESS = "progress";
const PROGRESS_IS_HOSTS = "progress-is-hosts";
const LESSON_RUN = "lesson:";

export class LabStore {
  #element;
  #hostStore;
  #restart;
  /** @type {Store | undefined} */
  #store;
  /** @type {Wishes | undefined} */
  #wishes;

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
    return this.#wishes?.kind === "lesson" || this.#wishes?.kind === "course";
  }

  /** @returns {string | undefined} */
  get progress() {
    return this.#store?.get(PROGRESS);
  }

  /**
   * @param {Wishes} wishes
   * @returns {Store}
   */
  open(wishes) {
    if (JSON.stringify(wishes) !== JSON.stringify(this.#wishes)) this.close();
    this.#wishes = wishes;
    return (this.#store ??= this.#hostStore ?? this.#create(wishes));
  }

  close() {
    this.#store = undefined;
  }

  /** The next simulator carries on with no run. */
  startAfresh() {
    this.#store?.setForTab(START_AFRESH, "true");
  }

  /** The next simulator starts from the beginning, with no progress. */
  reset() {
    const store = this.#store;
    if (!store) return;
    const steps = store.keys().filter((key) => key.startsWith(LESSON_RUN));
    for (const key of [PROGRESS, PROGRESS_IS_HOSTS, ...steps]) store.set(key, undefined);
    store.forgetForTab(LESSON_RUN);
    this.startAfresh();
  }

  /**
   * The next simulator has this progress in place of its own. A host may give back what it saved at
   * every visit, so the step in hand stays, unless it lies beyond that progress.
   * @param {string | undefined} progress
   */
  restore(progress) {
    if (!this.#store || progress === this.progress) return;
    this.#store.set(PROGRESS, progress);
    this.#store.set(PROGRESS_IS_HOSTS, progress && "true");
    this.#store.forgetForTab(LESSON_RUN);
  }

  noteIdentity() {
    const text = this.#wishes?.kind === "lesson" ? this.#wishes.text : undefined;
    if (this.#store?.keys().length && text !== undefined) noteIdentity(this.#store, text);
  }

  /**
   * @param {Wishes} wishes
   * @returns {Store}
   */
  #create(wishes) {
    if (!wishes.mayStore) return new Store();
    const others = [...document.querySelectorAll("setpoint-lab")].filter((lab) => lab !== this.#element);
    const neighbours = others.map((lab) => inlineText(lab) ?? "");
    return new BrowserStore(scopeOf(wishes, neighbours), () => {
      this.close();
      this.#restart();
    });
  }
}
