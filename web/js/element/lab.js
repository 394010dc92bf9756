// `<setpoint-lab>`. index.d.ts and docs/embedding.md document it.

import { Crash } from "../crash.js";
import { elementStyles, failure, messageOf, placeholder } from "../notice.js";
import { isSupported } from "../support.js";
import { SETTINGS, wishesOf } from "./attributes.js";
import { LabStore } from "./lab-store.js";
import { pack, unpack } from "./saved.js";
import { Showing, ownFiles } from "./showing.js";
import { unsupportedLab } from "./unsupported.js";

/** @typedef {import("../index.js").LabEvents} LabEvents */
/** @typedef {import("../index.js").SetpointLab} SetpointLab */
/** @typedef {import("./attributes.js").Wishes} Wishes */

const TAG = "setpoint-lab";
/** A lab that is this near the window counts as in view, so that it is ready when it arrives. */
const NEAR = "200px";

/**
 * @param {import("../files.js").ShippedFiles} files
 * @param {string | undefined} site The address of the folder that holds them.
 * @param {import("../storage/store.js").Store} [hostStore] Takes the place of the browser's storage.
 */
export function defineLab(files, site, hostStore) {
  // Some sites run their scripts again for each page.
  if (!globalThis.customElements || customElements.get(TAG)) return;
  if (!isSupported()) return customElements.define(TAG, unsupportedLab());

  /** @implements {SetpointLab} */
  class Lab extends HTMLElement {
    static observedAttributes = SETTINGS;

    #root = this.attachShadow({ mode: "open" });
    #frame = Object.assign(document.createElement("div"), { className: "lab" });
    #observer = new IntersectionObserver((all) => this.#see(all.at(-1)), { rootMargin: NEAR });
    #isInPage = false;
    #isSeen = false;
    /** @type {Showing | undefined} */
    #showing;
    /** @type {Promise<Showing> | undefined} */
    #started;
    #store = new LabStore(this, hostStore, () => this.#restart());

    constructor() {
      super();
      // Course sites turn the page on arrow keys and letters.
      for (const type of ["keydown", "keypress", "keyup"]) {
        this.#frame.addEventListener(type, (event) => event.stopPropagation());
      }
      this.#root.append(this.#frame);
      this.#clear();
    }

    connectedCallback() {
      if (this.#isInPage) return;
      this.#isInPage = true;
      this.#observer.observe(this);
      // A mistake is reported when the lab starts.
      this.#wishes().then((wishes) => prefetch(files, wishes)).catch(() => undefined);
    }

    disconnectedCallback() {
      // An element that is being moved is back before this runs.
      queueMicrotask(() => {
        if (this.isConnected) return;
        this.#isInPage = this.#isSeen = false;
        this.#observer.disconnect();
        this.#clear();
      });
    }

    /** @type {(name: string, before: string | null, after: string | null) => void} */
    attributeChangedCallback(_name, before, after) {
      if (before === after || !this.#started) return;
      this.#store.close();
      this.#restart();
    }

    /** @param {string} script */
    async run(script) {
      return (await this.#start()).run(script);
    }

    async state() {
      const showing = await this.#start();
      return (await showing.settled()).state();
    }

    async reset() {
      // If it has failed, it is tried again.
      await this.#start().catch(() => undefined);
      await this.#startAfter(() => this.#store.reset());
    }

    async save() {
      const lab = await (await this.#start()).settled();
      return pack(this.#store.hasLessons ? { progress: this.#store.progress } : { run: lab.saveRun() });
    }

    /** @param {string} saved */
    async restore(saved) {
      const { progress, run } = unpack(saved);
      const showing = await this.#start();
      if (this.#store.hasLessons !== (run === undefined)) {
        throw new Error("A lesson's progress and a scene's run cannot stand in for each other.");
      }
      if (run !== undefined) return showing.openRun(run);
      if (progress !== undefined) showing.lab.checkProgress(progress);
      await this.#startAfter(() => this.#store.restore(progress));
    }

    /** @param {IntersectionObserverEntry | undefined} sighting */
    #see(sighting) {
      this.#isSeen = sighting?.isIntersecting ?? false;
      this.#showing?.setSeen(this.#isSeen);
      this.#startIfSeen();
    }

    #startIfSeen() {
      // A failure has been shown and reported.
      if (this.#isSeen) this.#start().catch(() => undefined);
    }

    /** @param {() => void} changeStore */
    async #startAfter(changeStore) {
      // The simulator saves as it ends, so it must end first.
      this.#clear();
      changeStore();
      await this.#start();
    }

    #restart() {
      this.#clear();
      this.#startIfSeen();
    }

    /** @returns {Promise<Showing>} */
    async #start() {
      if (!this.isConnected) throw new Error("The lab is not in a page.");
      return (this.#started ??= this.#show());
    }

    /** @returns {Promise<Showing>} */
    async #show() {
      const place = Object.assign(document.createElement("div"), { className: "place" });
      const showing = new Showing({
        place,
        files,
        site,
        onReport: (report) => this.#pass(report),
        onCrash: (crash) => this.#fail(crash),
        onSlow: () => place.nextElementSibling?.remove(),
      });
      this.#showing = showing;
      this.#frame.prepend(place);
      try {
        const wishes = await this.#wishes();
        const reports = await showing.start(wishes, this.#store.open(wishes));
        // A lesson that cannot be read leaves nothing to show. A scene's mistake does.
        const error = reports.find((report) => report.type === "error");
        if (error && wishes.kind === "lesson") throw new Error(error.message);

        showing.setSeen(this.#isSeen);
        place.nextElementSibling?.remove();
        if (wishes.kind === "course") files.prefetchLessons();
        this.#emit("setpoint-ready", {});
        reports.forEach((report) => this.#showing === showing && this.#pass(report));
        return showing;
      } catch (error) {
        if (this.#showing === showing) this.#fail(error);
        throw error;
      }
    }

    /** @returns {Promise<Wishes>} */
    async #wishes() {
      // The parser connects an element before it has read what is inside.
      if (document.readyState === "loading") {
        await new Promise((go) => document.addEventListener("readystatechange", go, { once: true }));
      }
      return wishesOf(this);
    }

    /** @param {import("../generated/bindings.js").Report} report */
    #pass(report) {
      if (report.type === "progress") {
        const { lesson, step, steps, progress } = report;
        this.#store.noteIdentity();
        this.#emit("setpoint-progress", { lesson, step, steps, saved: pack({ progress }) });
      } else if (report.type === "complete") {
        this.#emit("setpoint-complete", { lesson: report.lesson, score: report.score });
      } else {
        this.#emit("setpoint-error", { message: report.message });
      }
    }

    /** @param {unknown} error */
    #fail(error) {
      const retry = () => {
        // The run that was kept might crash it again.
        if (error instanceof Crash) this.#store.startAfresh();
        this.#restart();
      };
      this.#clear(failure(error, retry));
      // Until then, methods reject with the same error, and scrolling starts nothing.
      this.#started = Promise.reject(error);
      this.#started.catch(() => undefined);
      this.#emit("setpoint-error", { message: messageOf(error) });
    }

    /** Ends the simulator, if there is one. */
    #clear(standIn = placeholder()) {
      const showing = this.#showing;
      this.#showing = this.#started = undefined;
      const hadFocus = this.#root.activeElement !== null;
      showing?.end();
      this.#root.adoptedStyleSheets = [elementStyles()];
      this.#frame.replaceChildren(standIn);
      if (hadFocus) standIn.focus({ preventScroll: true });
    }

    /**
     * @template {keyof LabEvents} Name
     * @param {Name} name
     * @param {LabEvents[Name]} detail
     */
    #emit(name, detail) {
      this.dispatchEvent(new CustomEvent(name, { detail, bubbles: true, composed: true }));
    }
  }

  customElements.define(TAG, Lab);
}

/**
 * These are small, and a lab further down the page must start even if the network has gone.
 * @param {import("../files.js").ShippedFiles} files
 * @param {Wishes} wishes
 */
async function prefetch(files, { kind, name, src }) {
  if (kind === "lesson") files.prefetchLessons(name ?? "");
  if (src !== undefined) await ownFiles.bytes(src);
}
