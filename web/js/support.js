// The oldest browsers that work. docs/instructors/hosting.md and index.html name the same ones.

export const TOO_OLD =
  "This browser is too old for Setpoint, which needs Chrome or Edge 123, Firefox 125 or Safari 17.5, or later.";

/**
 * These two features came last of all that Setpoint uses.
 * @returns {boolean}
 */
export function isSupported() {
  return CSS.supports("color", "light-dark(red, red)") && "popover" in HTMLElement.prototype;
}
