// Chooses the prefix ("scope") of a lab's storage keys. Labs that show the same thing share their
// work.

import { storage } from "../storage/browser.js";

/** @typedef {import("./attributes.js").LabConfig} LabConfig */

/**
 * A lesson written into a page has no name or address, so it is known by any one of these.
 * @typedef {object} Identity
 * @property {string} [id] From its front matter.
 * @property {string} [title]
 * @property {string} [outline] A hash of its steps' headings and of its blocks, without the prose.
 */

/** The key under which a scope holds the `Identity` of its lesson. */
const IDENTITY = "identity";

/**
 * @param {LabConfig} config
 * @param {string[]} neighbors The texts of the other labs in the page.
 * @returns {string}
 */
export function scopeOf({ kind, name, src, text, seed = 1 }, neighbors) {
  const start = `setpoint-lab:${kind}:`;
  if (kind === "course") return start;
  if (kind === "lesson") return start + (name ?? src ?? inlineLesson(start, text ?? "", neighbors));
  return `${start}${location.pathname}#${hash(`${seed} ${src ?? text ?? ""}`)}`;
}

/**
 * Notes which lesson the store is for, so that it is found again after an edit.
 * @param {import("../storage/store.js").Store} store
 * @param {string} text
 */
export function noteIdentity(store, text) {
  store.set(IDENTITY, JSON.stringify(identityOf(text)));
}

/**
 * @param {string} start
 * @param {string} text
 * @param {string[]} neighbors
 * @returns {string} The end of its scope.
 */
function inlineLesson(start, text, neighbors) {
  const own = identityOf(text);
  const taken = neighbors.map((other) => identityOf(other).title).filter((title) => title !== own.title);
  const known = identitiesUnder(`${start}${location.pathname}#`);
  const possible = known.filter(
    ({ id, title }) => !taken.includes(title) && (id === undefined || own.id === undefined || id === own.id),
  );
  for (const trait of /** @type {const} */ (["title", "id", "outline"])) {
    const same = possible.find((other) => own[trait] !== undefined && other[trait] === own[trait]);
    if (same) return same.scope.slice(start.length);
  }
  const usual = `${location.pathname}#${own.title}`;
  const isTaken = known.some(({ scope }) => scope === start + usual);
  return isTaken ? `${usual}#${own.id ?? own.outline}` : usual;
}

/**
 * @param {string} text
 * @returns {Identity}
 */
function identityOf(text) {
  const head = text.split(/^---\s*$/m)[1] ?? "";
  const outline = text.match(/^## .*|^```[^]*?^```/gm);
  return {
    id: /^id:\s*(\S+)/m.exec(head)?.[1],
    title: /^title:\s*(.*)/m.exec(head)?.[1],
    outline: outline ? hash(outline.join("\n")) : undefined,
  };
}

/**
 * @param {string} prefix
 * @returns {(Identity & { scope: string })[]}
 */
function identitiesUnder(prefix) {
  const ending = `:${IDENTITY}`;
  return Object.entries(storage("localStorage") ?? {}).flatMap(([name, text]) => {
    if (!name.startsWith(prefix) || !name.endsWith(ending)) return [];
    try {
      return [{ ...JSON.parse(text), scope: name.slice(0, -ending.length) }];
    } catch {
      return [];
    }
  });
}

/**
 * FNV-1a. The browser's own hashes need HTTPS.
 * @param {string} text
 * @returns {string}
 */
function hash(text) {
  const mix = (/** @type {number} */ sum, /** @type {number} */ byte) => Math.imul(sum ^ byte, 0x01000193);
  return (new TextEncoder().encode(text).reduce(mix, 0x811c9dc5) >>> 0).toString(16);
}
