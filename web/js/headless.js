// The simulator without its screen. index.d.ts documents it.

import { Crash } from "./crash.js";
import { Engine, whole } from "./engine.js";
import { ShippedFiles, download } from "./files.js";
import { LOCATIONS } from "./generated/locations.js";

/** @typedef {import("./index.js").Cluster} PublicCluster */
/** @typedef {import("./generated/bindings.js").RawCluster} RawCluster */

const USUAL_SEEDS = [1, 2, 3, 4];

/** The files of this package, wherever Node or a bundler has put them. */
export const packaged = new ShippedFiles(async (name) => {
  const url = LOCATIONS[name];
  if (!url) throw new Error(`${name} is not one of Setpoint's files.`);
  // An `import` of it would make bundlers look for a browser's version.
  const disk = url.protocol === "file:" && globalThis.process?.getBuiltinModule("node:fs/promises");
  return disk ? new Response(await disk.readFile(url)) : download(url);
});

/** Clusters share an instance, since a test suite may make thousands and a browser allows far fewer. */
class SharedInstance {
  #engine;

  /** @param {Engine} engine */
  constructor(engine) {
    this.#engine = engine;
  }

  /** @returns {Engine} After a crash, a new one. */
  get engine() {
    if (this.#engine.hasCrashed) this.#engine = this.#engine.startAnother();
    return this.#engine;
  }
}

/** @type {Promise<SharedInstance> | undefined} */
let starting;

/** @returns {Promise<SharedInstance>} */
function shared() {
  if (!starting) {
    // A crash is thrown at the caller that caused it, so nothing else needs to hear of it.
    starting = Engine.start(whole(packaged), () => undefined).then(async (engine) => {
      // `run` cannot wait for a download.
      await engine.equip(packaged);
      return new SharedInstance(engine);
    });
    starting.catch(() => (starting = undefined));
  }
  return starting;
}

/**
 * The same calls always give the same cluster. So if another one crashes the instance, this one is
 * made again in the next, from the calls that it has had.
 * @implements {PublicCluster}
 */
export class Cluster {
  #instance;
  #options;
  /** @type {{ engine: Engine, raw: RawCluster } | undefined} */
  #held;
  /** @type {((raw: RawCluster) => unknown)[]} */
  #changes = [];
  /** @type {Error | undefined} Why it can no longer be used. */
  #end;

  /** @type {typeof import("./index.js").Cluster.create} */
  static async create(options) {
    return new Cluster(await shared(), options);
  }

  /**
   * @param {SharedInstance} instance
   * @param {object | undefined} options
   */
  constructor(instance, options) {
    if (!(instance instanceof SharedInstance)) {
      throw new TypeError("make a cluster with `await Cluster.create()`");
    }
    const { engine } = instance;
    this.#instance = instance;
    this.#held = { engine, raw: new engine.exports.Cluster(options) };
    this.#options = { ...options };
  }

  /** @param {string} script */
  run(script) {
    return this.#change((raw) => raw.run(script));
  }

  /** @param {number} ms */
  advance(ms) {
    this.#change((raw) => raw.advance(ms));
  }

  step() {
    return this.#change((raw) => raw.step());
  }

  state() {
    return this.#call((raw) => raw.state());
  }

  dispose() {
    this.#held?.raw.free();
    this.#endWith(new Error("this cluster has been disposed of"));
  }

  /**
   * @template T
   * @param {(raw: RawCluster) => T} change
   * @returns {T}
   */
  #change(change) {
    const result = this.#call(change);
    this.#changes.push(change);
    return result;
  }

  /**
   * @template T
   * @param {(raw: RawCluster) => T} call
   * @returns {T}
   */
  #call(call) {
    if (this.#end) throw this.#end;
    try {
      if (!this.#held || this.#held.engine.hasCrashed) this.#held = this.#makeAgain();
      return call(this.#held.raw);
    } catch (error) {
      if (error instanceof Crash) this.#endWith(error);
      throw error;
    }
  }

  /** @returns {{ engine: Engine, raw: RawCluster }} */
  #makeAgain() {
    const { engine } = this.#instance;
    const raw = new engine.exports.Cluster(this.#options);
    for (const change of this.#changes) change(raw);
    return { engine, raw };
  }

  /** @param {Error} reason */
  #endWith(reason) {
    this.#end = reason;
    this.#held = undefined;
    this.#changes = [];
  }
}

/** @type {typeof import("./index.js").testLesson} */
export async function testLesson(lesson, options = {}) {
  const bytes = typeof lesson === "string" ? new TextEncoder().encode(lesson) : lesson;
  if (!ArrayBuffer.isView(bytes)) throw new TypeError("lesson must be its text, or its bytes");
  const isShapely = typeof options === "object" && options !== null && !Array.isArray(options);
  if (!isShapely || Object.keys(options).some((name) => name !== "seeds")) {
    throw new TypeError("the only option is seeds, as in { seeds: [1, 2, 3] }");
  }
  return (await shared()).engine.exports.testLesson(bytes, options.seeds ?? USUAL_SEEDS);
}
