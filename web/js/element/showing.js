// One simulator inside an element, from its start until it is removed or replaced.

import { Engine, whole } from "../engine.js";
import { Files, download } from "../files.js";

/** @typedef {import("../generated/bindings.js").RawLab} RawLab */
/** @typedef {import("../generated/bindings.js").Report} Report */

/**
 * @typedef {object} Stage
 * @property {HTMLElement} place
 * @property {Files} files
 * @property {string | undefined} site
 * @property {(report: Report) => void} onReport
 * @property {(crash: Error) => void} onCrash
 * @property {() => void} onSlow The start goes on, but there is something to see.
 */

const SLOW_START_MS = 500;
const ENDED = "The lab was removed or started again.";

/** Instructors' own lessons and scenes, by their addresses. */
export const ownFiles = new Files((address) => download(new URL(address)));

export class Showing {
  #stage;
  /** @type {Engine | undefined} */
  #engine;
  /** @type {RawLab | undefined} */
  #lab;
  /** @type {import("../storage/store.js").Store | undefined} */
  #store;
  /** @type {Set<Promise<unknown>>} */
  #loads = new Set();
  /** @type {Report[] | undefined} What is reported before the start has ended. */
  #early = [];
  /** @type {Set<(error: unknown) => void>} An engine that has crashed or ended answers nothing. */
  #unanswered = new Set();
  /** @type {Promise<unknown>} */
  #lastEquipped = Promise.resolve();
  #hasEnded = false;

  /** @param {Stage} stage */
  constructor(stage) {
    this.#stage = stage;
  }

  /**
   * Settles when there is something to see, with what has been reported so far.
   * @param {import("./attributes.js").Wishes} wishes
   * @param {import("../storage/store.js").Store} store
   * @returns {Promise<Report[]>}
   */
  async start({ kind, name, src, text, panels, controls, seed, autoplay }, store) {
    const { place, files, site, onCrash, onSlow } = this.#stage;
    const inline = text === undefined ? undefined : new TextEncoder().encode(text);
    const bytes = src === undefined ? inline : ownFiles.bytes(src);
    const [own] = await Promise.all([bytes, files.module("setpoint.wasm")]);
    this.#assertWanted();
    const engine = await Engine.start(whole(files), (crash) => {
      this.#unanswered.forEach((refuse) => refuse(crash));
      if (!this.#early && !this.#hasEnded) onCrash(crash);
    });
    this.#assertWanted();
    await store.refresh();
    this.#assertWanted();

    this.#engine = engine;
    this.#store = store;
    const settings = { kind, name, text: own, panels, controls, seed, autoplay };
    this.#lab = new engine.exports.Lab(place, settings, {
      site,
      store,
      load: (file) => this.#load(file),
      report: (report) => this.#report(report),
    });
    // One file may lead to another, as the catalogue does to a lesson.
    do {
      await Promise.allSettled(this.#loads);
      await new Promise((resume) => setTimeout(resume));
    } while (this.#loads.size > 0);
    // A lesson that is slow to set up shows its progress, and can be stopped.
    const slowness = setTimeout(onSlow, SLOW_START_MS);
    const setUp = kind === "saved-run" ? this.#openScene(new TextDecoder().decode(own)) : this.settled();
    await setUp.finally(() => clearTimeout(slowness));
    // Reports are made by effects, which run once the engine has returned.
    await new Promise((resume) => setTimeout(resume));
    this.#assertWanted();
    engine.assertSound();

    const reports = this.#early ?? [];
    this.#early = undefined;
    return reports;
  }

  /** @returns {RawLab} */
  get lab() {
    this.#engine?.assertSound();
    this.#assertWanted();
    if (!this.#lab) throw new Error("The lab has not started.");
    return this.#lab;
  }

  /**
   * The lab, once it has done all that it was asked before.
   * @returns {Promise<RawLab>}
   */
  async settled() {
    await this.#ask("", (reply) => this.lab.settle(reply)).catch(() => undefined);
    return this.lab;
  }

  /**
   * @param {string} script
   * @returns {Promise<import("../index.js").Outcome[]>}
   */
  run(script) {
    return this.#ask(String(script), (reply) => this.lab.run(script, reply));
  }

  /**
   * @param {string} saved
   * @returns {Promise<void>}
   */
  openRun(saved) {
    return this.#ask(saved, (reply) => this.lab.openRun(saved, reply));
  }

  /** @param {boolean} isSeen */
  setSeen(isSeen) {
    this.#lab?.setSeen(isSeen);
  }

  end() {
    const [lab, engine] = [this.#lab, this.#engine];
    this.#hasEnded = true;
    this.#lab = this.#engine = undefined;
    try {
      this.#store?.flush();
      lab?.free();
    } catch {
      // A crash on the way out harms nobody.
    }
    this.#store?.stopListening();
    this.#store = undefined;
    engine?.stop();
    this.#unanswered.forEach((refuse) => refuse(new Error(ENDED)));
  }

  /**
   * @param {string} saved
   * @returns {Promise<void>}
   */
  #openScene(saved) {
    return this.#ask(saved, (reply) => this.lab.openScene(saved, reply));
  }

  /**
   * Requests reach the lab in the order of these calls, even if one has to wait for a download.
   * @template T
   * @param {string} text The commands, or the saved run, for which it must be equipped.
   * @param {(reply: import("../generated/bindings.js").Reply<T>) => void} request
   * @returns {Promise<T>}
   */
  async #ask(text, request) {
    const equipped = this.#lastEquipped.then(() => this.#engine?.equip(this.#stage.files, text));
    this.#lastEquipped = equipped.catch(() => undefined);
    await equipped;
    /** @type {(error: unknown) => void} */
    let refuse;
    /** @type {Promise<T>} */
    const answer = new Promise((resolve, reject) => {
      this.#unanswered.add((refuse = reject));
      request({ resolve, reject });
    });
    return answer.finally(() => this.#unanswered.delete(refuse));
  }

  /**
   * @param {string} name
   * @returns {Promise<Uint8Array>}
   */
  #load(name) {
    const load = this.#stage.files.bytes(name);
    const forget = () => this.#loads.delete(load);
    this.#loads.add(load);
    load.then(forget, forget);
    return load;
  }

  /** @param {Report} report */
  #report(report) {
    if (this.#early) this.#early.push(report);
    // Not at once: a listener may call a method, and the engine is in the middle of a call.
    else queueMicrotask(() => this.#hasEnded || this.#stage.onReport(report));
  }

  #assertWanted() {
    if (this.#hasEnded) throw new Error(ENDED);
  }
}
