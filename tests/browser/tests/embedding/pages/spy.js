// The first script of a test's page. It notes what labs say, and what they leave running.

const spy = { events: [], messages: [], timers: new Set(), memories: [] };
globalThis.spy = spy;

for (const name of ["ready", "progress", "complete", "error"]) {
  document.addEventListener(`setpoint-${name}`, ({ target, detail }) => {
    spy.events.push({ name, id: target.id, ...detail });
  });
}
spy.heard = (name) => spy.events.filter((event) => event.name === name);
spy.downloads = (name) =>
  performance.getEntriesByType("resource").filter((entry) => entry.name.includes(name)).length;
addEventListener("message", ({ data }) => spy.messages.push(data));

const real = { setInterval, setTimeout, clearInterval, instantiate: WebAssembly.instantiate };
spy.pause = (ms) => new Promise((resume) => real.setTimeout.call(globalThis, resume, ms));

for (const name of ["setInterval", "setTimeout"]) {
  globalThis[name] = (handler, ms) => {
    const fire = () => {
      if (name === "setTimeout") spy.timers.delete(timer);
      handler();
    };
    const timer = real[name].call(globalThis, fire, ms);
    // WebDriver has timers of its own.
    if (new Error().stack.includes("setpoint.js")) spy.timers.add(timer);
    return timer;
  };
}
globalThis.clearInterval = globalThis.clearTimeout = (timer) => {
  spy.timers.delete(timer);
  real.clearInterval.call(globalThis, timer);
};

WebAssembly.instantiate = async (...args) => {
  const instance = await real.instantiate(...args);
  spy.memories.push(new WeakRef(instance.exports.memory));
  return instance;
};

/** Adds a lab, from its HTML, at the top of the page. */
spy.add = (html) => {
  document.body.insertAdjacentHTML("afterbegin", html);
  return document.body.firstElementChild;
};

/** The message with which a promise is rejected. */
spy.refusal = (promise) => promise.then(() => "nothing was refused", (error) => error.message);
