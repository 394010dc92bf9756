// A learning platform of one learner, around the scorm-again runtime.
/* global Scorm12API */

let record;
let hasFinished = false;

async function manifest() {
  const text = await (await fetch("course/imsmanifest.xml")).text();
  return new DOMParser().parseFromString(text, "application/xml");
}

globalThis.platform = {
  async listedFiles() {
    return [...(await manifest()).querySelectorAll("file")].map((it) => it.getAttribute("href"));
  },

  /** Opens the first item in a new session, with what the last one left. */
  async launch() {
    const course = await manifest();
    const resource = course.querySelector("item").getAttribute("identifierref");
    const page = course.querySelector(`resource[identifier="${resource}"]`).getAttribute("href");

    const api = (globalThis.API = new Scorm12API({ logLevel: 4 }));
    if (record) {
      const { lesson_status, lesson_location } = record.core;
      const core = { lesson_status, lesson_location, entry: "resume" };
      api.loadFromJSON({ suspend_data: record.suspend_data, core });
    }
    hasFinished = false;
    api.on("LMSFinish", () => (hasFinished = true));
    const frame = { src: `course/${page}`, width: 1300, height: 800 };
    document.body.append(Object.assign(document.createElement("iframe"), frame));
  },

  /** Closes the lesson, and gives the learner's record. */
  async leave() {
    const frame = document.querySelector("iframe");
    await new Promise((loaded) => Object.assign(frame, { onload: loaded, src: "about:blank" }));
    frame.remove();
    if (!hasFinished) throw new Error("the lesson did not call LMSFinish");
    record = globalThis.API.renderCMIToJSONObject().cmi;
    return record;
  },
};
