/** The engine has failed through a fault of its own. */
export class Crash extends Error {
  /**
   * @param {string} cause
   * @param {string | undefined} run The run until just before, as the text of a saved file.
   */
  constructor(cause, run) {
    super(`This is a fault in Setpoint, and not in what you did (${cause})`);
    this.run = run;
  }
}
