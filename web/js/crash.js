// The error that reports a crash of the WebAssembly instance.

const OUT_OF_MEMORY =
  "Setpoint ran out of memory. The cluster and its history have grown too large: try fewer pods, or smaller objects and files.";

/** The engine has failed, and cannot continue. */
export class Crash extends Error {
  /**
   * @param {unknown} thrown
   * @param {string | undefined} panic Rust's message, if it panicked.
   * @param {string | undefined} run The run until just before, as the text of a saved file.
   */
  constructor(thrown, panic, run) {
    const bug = `This is a fault in Setpoint, and not in what you did (${panic ?? String(thrown)})`;
    super(panic === undefined && isAbort(thrown) ? OUT_OF_MEMORY : bug, { cause: thrown });
    this.run = run;
  }
}

/**
 * Rust aborts with the instruction `unreachable`. Without a panic, it does so only when it is
 * refused memory.
 * @param {unknown} thrown
 * @returns {boolean}
 */
function isAbort(thrown) {
  return thrown instanceof WebAssembly.RuntimeError && /unreachable/i.test(thrown.message);
}
