// A learning platform around the scorm-again runtime. Its "server" is a key of the browser's storage.
/* global Scorm12API */

const api = new Scorm12API({ logLevel: 5 });
api.loadFromJSON(JSON.parse(localStorage.record ?? "{}"));

/** The names of the calls that are to fail. */
const failing = JSON.parse(localStorage.failing ?? "[]");

function commit() {
  const { core, suspend_data } = api.renderCMIToJSONObject().cmi;
  const { lesson_status, score } = core;
  localStorage.record = JSON.stringify({ suspend_data, core: { lesson_status, score } });
  return api.LMSCommit("");
}

globalThis.platform = { failing };
globalThis.API = {
  LMSInitialize: (nothing) => api.LMSInitialize(nothing),
  LMSGetValue: (name) => (failing.includes("read") ? "" : api.LMSGetValue(name)),
  LMSGetLastError: () => (failing.includes("read") ? "101" : api.LMSGetLastError()),
  LMSSetValue: (name, value) => api.LMSSetValue(name, value),
  LMSCommit: () => (failing.includes("commit") ? "false" : commit()),
  LMSFinish: (nothing) => api.LMSFinish(nothing),
};
