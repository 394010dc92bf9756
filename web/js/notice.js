// The placeholder that is shown while a simulator loads, and the notice that is shown when it has
// failed.

import { Crash } from "./crash.js";
import { ELEMENT_STYLES } from "./generated/styles.js";

const HOW_TO_REOPEN =
  "Your run is safe, up to just before it stopped. To open it again, save it, and then press Share and Load a file in the sandbox.";

/** @type {CSSStyleSheet | undefined} */
let sheet;

/**
 * Unlike a `<style>` element, an adopted sheet passes a strict Content Security Policy.
 * @returns {CSSStyleSheet}
 */
export function elementStyles() {
  if (!sheet) {
    sheet = new CSSStyleSheet();
    sheet.replaceSync(ELEMENT_STYLES);
  }
  return sheet;
}

/** @returns {HTMLElement} */
export function placeholder() {
  return notice("status", "Setpoint", make("p", "Starting a simulated Kubernetes cluster…"));
}

/**
 * @param {unknown} error
 * @param {() => void} retry
 * @returns {HTMLElement}
 */
export function failure(error, retry) {
  const hasCrashed = error instanceof Crash;
  const actions = make("p", button(hasCrashed ? "Start again" : "Try again", retry));
  const run = hasCrashed ? error.run : undefined;
  if (run !== undefined) {
    actions.prepend(button("Save the run so far", () => saveFile("setpoint-run.json", run)));
  }
  const title = hasCrashed ? "Setpoint has stopped" : "Setpoint could not start";
  const advice = run === undefined ? [] : [make("p", HOW_TO_REOPEN)];
  return notice("alert", title, make("p", messageOf(error)), ...advice, actions);
}

/**
 * Makes a notice the whole of a page, in place of all that was in `root`.
 * @param {ShadowRoot} root
 * @param {HTMLElement} shown
 */
export function showAlone(root, shown) {
  const hadFocus = root.activeElement !== null;
  Object.assign(shown.firstElementChild ?? {}, { role: "heading", ariaLevel: "1" });
  root.adoptedStyleSheets = [elementStyles()];
  root.replaceChildren(make("main", shown));
  if (hadFocus) shown.focus();
}

/**
 * @param {unknown} error
 * @returns {string}
 */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/**
 * @param {string} role
 * @param {string} title
 * @param {...Node} rest
 * @returns {HTMLElement}
 */
function notice(role, title, ...rest) {
  const box = make("div", make("strong", title), ...rest);
  box.className = "stand-in";
  box.tabIndex = -1;
  box.setAttribute("role", role);
  return box;
}

/**
 * @param {string} label
 * @param {() => void} act
 * @returns {HTMLElement}
 */
function button(label, act) {
  const made = make("button", label);
  made.addEventListener("click", act);
  return made;
}

/**
 * @param {string} tag
 * @param {...(Node | string)} children
 * @returns {HTMLElement}
 */
function make(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/**
 * @param {string} name
 * @param {string} text
 */
function saveFile(name, text) {
  const href = URL.createObjectURL(new Blob([text]));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
