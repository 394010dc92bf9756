// The first half of the module covers the welcome page and the first lesson. An event that leaves
// that path is deferred until the rest has loaded, and is then dispatched again.

import { FIRST_LESSON } from "../generated/page.js";
import { messageOf } from "../notice.js";

const FIRST_ADDRESS = `#lesson=${FIRST_LESSON}`;
const CONTROLS = "a, button, input, select, summary, textarea";
/**
 * The controls that tests/browser/examples/rehearsal.rs presses. Any other needs the second half.
 */
const REHEARSED = [
  `a[href="${FIRST_ADDRESS}"]`,
  "[data-lesson] button:not(.listing *, [data-phase=complete] .primary)",
  ".player *, .skip",
  "[data-control=scale], [data-control=kill]",
  "[data-theme-switch]",
].join();
/** These move the focus, or are half of a shortcut. */
const IDLE_KEYS = ["Tab", "Shift", "Control", "Alt", "Meta"];

/**
 * @param {string} fragment
 * @returns {boolean}
 */
export function isOnFirstPath(fragment) {
  return ["", FIRST_ADDRESS].includes(fragment);
}

/**
 * Call it before the simulator starts, so that these listeners come before its own.
 * @param {ShadowRoot} root
 * @param {import("./halves.js").SplitModule} splitModule
 */
export function deferUnrehearsedEvents(root, splitModule) {
  /** @type {[EventTarget, Event][]} */
  const deferred = [];
  const notice = document.body.appendChild(document.createElement("p"));
  notice.className = "loading";
  notice.role = "status";

  /** @param {Event} event */
  async function defer(event) {
    if (splitModule.isComplete || !event.target || !isUnrehearsed(event)) return;
    event.stopImmediatePropagation();
    // Typing goes on meanwhile, and the simulator catches up with the field.
    if (event.type === "click" || isEnterInField(event)) event.preventDefault();
    if (deferred.push([event.target, event]) > 1) return;
    notice.textContent = "Loading the rest of Setpoint…";
    try {
      await splitModule.complete();
    } catch (error) {
      deferred.length = 0;
      notice.textContent = `${messageOf(error)} Then try again.`;
      return;
    }
    notice.remove();
    for (const [target, original] of deferred) target.dispatchEvent(copyOf(original));
  }

  for (const type of ["change", "click", "input", "keydown"]) root.addEventListener(type, defer, true);
  addEventListener("hashchange", defer, true);
  // A drop cannot be deferred, since its files are gone afterwards.
  root.addEventListener("dragenter", () => splitModule.complete().catch(() => undefined), true);
}

/**
 * @param {Event} event
 * @returns {boolean}
 */
function isUnrehearsed(event) {
  if (event.type === "hashchange") return !isOnFirstPath(location.hash);
  if (event instanceof KeyboardEvent && IDLE_KEYS.includes(event.key)) return false;
  const control = event.target instanceof Element ? event.target.closest(CONTROLS) : null;
  return control !== null && !control.matches(REHEARSED);
}

/**
 * @param {Event} event
 * @returns {boolean}
 */
function isEnterInField(event) {
  const isInField = event.target instanceof Element && event.target.matches("input, textarea");
  return isInField && event instanceof KeyboardEvent && event.key === "Enter";
}

/**
 * Copies an event, because one that has been cancelled stays cancelled.
 * @param {Event} event
 * @returns {Event}
 */
function copyOf(event) {
  return Reflect.construct(event.constructor, [event.type, event]);
}
