// The ES module, for Node, bundlers and browsers. index.d.ts declares it.

import { defineLab } from "../element/lab.js";
import { packaged } from "../headless.js";

export { Cluster, testLesson } from "../headless.js";

/** @type {typeof import("../index.js").defineElement} */
export function defineElement() {
  defineLab(packaged, undefined);
}
