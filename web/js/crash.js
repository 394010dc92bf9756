/** The engine has failed through a fault of its own. */
export class Crash extends Error {
  /**
   * @param {string} cause
   * @param {string | undefined} run The run until just before, as the text of a saved file.
   */
  constructor(cause, run) {
    super(`Setpoint stopped because of a fault of its own (${cause})`);
    this.run = run;
  }
}
