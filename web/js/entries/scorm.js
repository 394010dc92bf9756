// Ties the page's one lesson to a SCORM 1.2 learning platform.

import { defineLab } from "../element/lab.js";
import { filesAt } from "../files.js";
import { Platform } from "../storage/platform.js";
import { ScormStore } from "../storage/scorm.js";

const platform = Platform.connect();
const store = new ScormStore(platform);

addEventListener("setpoint-progress", ({ detail }) => {
  platform?.record({ "cmi.core.lesson_location": String(detail.step) });
  store.notify();
});
addEventListener("setpoint-complete", ({ detail }) => {
  platform?.complete(detail.score);
  store.notify();
});
addEventListener("visibilitychange", () => store.flush());
addEventListener("pagehide", () => {
  store.flush();
  platform?.finish();
});
// A page that is restored from the back/forward cache has already finished its SCORM session.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

defineLab(filesAt(new URL(".", location.href).href), undefined, store);
