// The fallback `<setpoint-lab>` for a browser that is too old. It uses nothing that such a browser
// lacks.

import { TOO_OLD } from "../support.js";

/** @returns {CustomElementConstructor} */
export function unsupportedLab() {
  const rejectCall = () => Promise.reject(new Error(TOO_OLD));
  return class extends HTMLElement {
    run = rejectCall;
    state = rejectCall;
    reset = rejectCall;
    save = rejectCall;
    restore = rejectCall;

    connectedCallback() {
      if (this.shadowRoot) return;
      const notice = document.createElement("p");
      notice.setAttribute("role", "alert");
      notice.textContent = TOO_OLD;
      this.attachShadow({ mode: "open" }).append(notice);
      const detail = { message: TOO_OLD };
      // The page's own scripts have yet to add their listeners.
      setTimeout(() => this.dispatchEvent(new CustomEvent("setpoint-error", { detail, bubbles: true, composed: true })));
    }
  };
}
