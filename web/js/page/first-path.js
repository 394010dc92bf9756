// The path that the first half of the module covers: the welcome, and then the first lesson.
// An event that leaves it is held until the rest has come, and is then sent again.

import { FIRST_LESSON } from "../generated/page.js";
import { messageOf } from "../notice.js";

const FIRST_ADDRESS = `#lesson=${FIRST_LESSON}`;
const CONTROLS = "a, button, input, select, summary, textarea";
/** What tests/browser/examples/rehearsal.rs uses. A control that is not here is a detour. */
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
 * @param {import("./halves.js").Halves} halves
 */
export function holdDetours(root, halves) {
  /** @type {[EventTarget, Event][]} */
  const held = [];
  const notice = document.body.appendChild(document.createElement("p"));
  notice.className = "loading";
  notice.role = "status";

  /** @param {Event} event */
  async function hold(event) {
    if (halves.isComplete || !event.target || !isDetour(event)) return;
    event.stopImmediatePropagation();
    // Typing goes on meanwhile, and the simulator catches up with the field.
    if (event.type === "click" || isEnterInField(event)) event.preventDefault();
    if (held.push([event.target, event]) > 1) return;
    notice.textContent = "Loading the rest of Setpoint…";
    try {
      await halves.complete();
    } catch (error) {
      held.length = 0;
      notice.textContent = `${messageOf(error)} Then try again.`;
      return;
    }
    notice.remove();
    for (const [target, original] of held) target.dispatchEvent(copyOf(original));
  }

  for (const type of ["change", "click", "input", "keydown"]) root.addEventListener(type, hold, true);
  addEventListener("hashchange", hold, true);
  // A drop cannot be held, since its files are gone afterwards.
  root.addEventListener("dragenter", () => halves.complete().catch(() => undefined), true);
}

/**
 * @param {Event} event
 * @returns {boolean}
 */
function isDetour(event) {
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
 * An event that has been cancelled stays so.
 * @param {Event} event
 * @returns {Event}
 */
function copyOf(event) {
  return Reflect.construct(event.constructor, [event.type, event]);
}
