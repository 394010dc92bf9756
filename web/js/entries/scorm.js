// Ties the page's one lesson to a SCORM 1.2 learning platform.

/**
 * Every argument and result is a string, "false" included.
 * @typedef {object} Platform
 * @property {(nothing: "") => string} LMSInitialize
 * @property {(name: string) => string} LMSGetValue
 * @property {(name: string, value: string) => string} LMSSetValue
 * @property {(nothing: "") => string} LMSCommit
 * @property {(nothing: "") => string} LMSFinish
 */

const STATUS = "cmi.core.lesson_status";
const SCORE = "cmi.core.score.raw";
const SAVED = "cmi.suspend_data";
const DONE = ["completed", "passed", "failed"];

const lab = document.querySelector("setpoint-lab");
const platform = platformAbove(window) ?? platformAbove(top?.opener);
if (lab && platform && String(platform.LMSInitialize("")) === "true") {
  attend(lab, platform);
} else {
  warn("No learning platform answered, so your progress is not being recorded.");
}

/**
 * @param {(Window & { API?: Platform }) | null | undefined} frame
 * @returns {Platform | undefined}
 */
function platformAbove(frame) {
  if (!frame) return undefined;
  try {
    if (frame.API) return frame.API;
  } catch {
    // It is of another origin, which the one above it need not be.
  }
  return frame.parent === frame ? undefined : platformAbove(frame.parent);
}

/**
 * @param {import("../index.js").SetpointLab} lab
 * @param {Platform} platform
 */
async function attend(lab, platform) {
  const openedAt = performance.now();
  /**
   * Commits each time, since a request made while the page closes may be dropped.
   * @param {Record<string, string>} values
   */
  const record = (values) => {
    const all = { ...values, "cmi.core.session_time": timespan(performance.now() - openedAt) };
    const results = Object.entries(all).map(([name, value]) => platform.LMSSetValue(name, value));
    const isKept = [...results, platform.LMSCommit("")].every((it) => String(it) === "true");
    if (!isKept) warn("The learning platform did not accept your latest progress.");
  };
  const finish = () => {
    record({});
    platform.LMSFinish("");
  };
  addEventListener("pagehide", finish, { once: true });
  // A page that comes back from the browser's cache has already said goodbye.
  addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

  const saved = platform.LMSGetValue(SAVED);
  const isDone = DONE.includes(platform.LMSGetValue(STATUS));
  record({ "cmi.core.exit": "suspend", ...(isDone ? {} : { [STATUS]: "incomplete" }) });
  if (saved) {
    await lab.restore(saved).catch(({ message }) => warn(`Your progress was not restored. ${message}`));
  }

  lab.addEventListener("setpoint-progress", ({ detail }) => {
    record({ [SAVED]: detail.saved, "cmi.core.lesson_location": String(detail.step) });
  });
  lab.addEventListener("setpoint-complete", ({ detail }) => {
    // Going through a lesson again never lowers its mark.
    const score = Math.max(detail.score, Number(platform.LMSGetValue(SCORE)) || 0);
    const range = { "cmi.core.score.min": "0", "cmi.core.score.max": "100" };
    record({ ...range, [SCORE]: String(score), [STATUS]: "completed" });
  });
}

/**
 * @param {number} ms
 * @returns {string} As in 0000:05:30.
 */
function timespan(ms) {
  const seconds = Math.floor(ms / 1000);
  const digits = (/** @type {number} */ value, count = 2) => String(Math.floor(value)).padStart(count, "0");
  return `${digits(seconds / 3600, 4)}:${digits((seconds / 60) % 60)}:${digits(seconds % 60)}`;
}

/** @param {string} text */
function warn(text) {
  document.querySelector("[role=alert]")?.replaceChildren(text);
}
