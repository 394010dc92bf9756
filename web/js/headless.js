// The simulator without its screen. index.d.ts documents it.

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

/** @type {Promise<Engine> | undefined} */
let shared;

/**
 * Clusters share an instance, since a test suite may make thousands. After a crash, new ones get
 * a new instance.
 * @returns {Promise<Engine>}
 */
function engine() {
  const forget = () => (shared = undefined);
  if (!shared) {
    shared = Engine.start(whole(packaged), forget).then(async (started) => {
      // `run` cannot wait for a download.
      await started.equip(packaged);
      return started;
    });
    shared.catch(forget);
  }
  return shared;
}

/** @implements {PublicCluster} */
export class Cluster {
  #engine;
  /** @type {RawCluster | undefined} */
  #raw;

  /** @type {typeof import("./index.js").Cluster.create} */
  static async create(options) {
    return new Cluster(await engine(), options);
  }

  /**
   * @param {Engine} engine
   * @param {unknown} options
   */
  constructor(engine, options) {
    if (!(engine instanceof Engine)) {
      throw new TypeError("make a cluster with `await Cluster.create()`");
    }
    this.#engine = engine;
    this.#raw = new engine.exports.Cluster(options);
  }

  /** @param {string} script */
  run(script) {
    return this.#live().run(script);
  }

  /** @param {number} ms */
  advance(ms) {
    this.#live().advance(ms);
  }

  step() {
    return this.#live().step();
  }

  state() {
    return this.#live().state();
  }

  dispose() {
    this.#raw?.free();
    this.#raw = undefined;
  }

  /** @returns {RawCluster} */
  #live() {
    this.#engine.assertSound();
    if (!this.#raw) throw new Error("this cluster has been disposed of");
    return this.#raw;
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
  return (await engine()).exports.testLesson(bytes, options.seeds ?? USUAL_SEEDS);
}
