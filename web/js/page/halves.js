// The page's module in two halves: what the first lesson runs, and the rest.
// tools/xtask/src/split makes them.

import { addressOf } from "../files.js";

/** @typedef {import("../engine.js").ModuleSource} ModuleSource */

/** @implements {ModuleSource} */
export class SplitModule {
  #files;
  #site;
  #first;
  #rest;
  /** @type {WebAssembly.Imports | undefined} */
  #importsOfRest;
  isComplete = false;

  /**
   * @param {import("../files.js").Files} files
   * @param {string} site
   * @param {string} first
   * @param {string} rest
   */
  constructor(files, site, first, rest) {
    this.#files = files;
    this.#site = site;
    this.#first = first;
    this.#rest = rest;
  }

  /** @type {ModuleSource["compile"]} */
  compile() {
    return this.#files.module(this.#first);
  }

  /** @type {ModuleSource["instantiate"]} */
  async instantiate(module, imports) {
    const halves = { complete: () => this.#completeSync() };
    const first = await WebAssembly.instantiate(module, { ...imports, halves });
    this.#importsOfRest = { ...imports, halves: first.exports };
    return first;
  }

  /** @returns {Promise<WebAssembly.Module>} */
  fetchRest() {
    return this.#files.module(this.#rest);
  }

  /** @returns {Promise<void>} */
  async complete() {
    this.#join(await this.fetchRest());
  }

  /**
   * The last resort, when code that was not rehearsed is reached without warning. Its caller
   * cannot wait for a promise, so the page stands still until the file is there.
   */
  #completeSync() {
    const request = new XMLHttpRequest();
    request.open("GET", addressOf(this.#rest, this.#site), false);
    // A synchronous request gives only text. In this encoding, a character's low byte is the
    // file's.
    request.overrideMimeType("text/plain; charset=x-user-defined");
    request.send();
    if (request.status !== 200) {
      throw new Error(`${this.#rest} could not be loaded: the server answered ${request.status}.`);
    }
    const text = request.responseText;
    const bytes = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
    this.#join(new WebAssembly.Module(bytes));
  }

  /**
   * Instantiates the second half, which fills its table slots and its data. A second instance would
   * reset the data.
   * @param {WebAssembly.Module} rest
   */
  #join(rest) {
    if (this.isComplete) return;
    new WebAssembly.Instance(rest, this.#importsOfRest);
    this.isComplete = true;
  }
}
