// The one script that a course site adds. It is a classic script, since some sites allow no other.

import { defineLab } from "../element/lab.js";
import { filesAt } from "../files.js";

const script = document.currentScript;
if (!(script instanceof HTMLScriptElement && script.src)) {
  throw new Error('Load setpoint.js with a plain <script src="…">, or import module.js instead.');
}
const site = new URL(".", script.src).href;
defineLab(filesAt(site), site);
