/** An expected way for the launcher to end: at most one sentence, and no stack trace. */
export class Failure extends Error {
  /** @param {string} message Empty when a child process has already said what went wrong. */
  constructor(message, exitCode = 1) {
    super(message);
    this.exitCode = exitCode;
  }
}

/** @param {unknown} error */
export function reportFailure(error) {
  if (!(error instanceof Failure)) console.error(error);
  else if (error.message) console.error(error.message);
  process.exitCode = error instanceof Failure ? error.exitCode : 1;
}
