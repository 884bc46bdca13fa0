export const EXIT = { failed: 1, usage: 2, notFound: 3, unreachable: 4, cancelled: 130 } as const;

/** An expected way for a command to end: its message is shown as it is, with no stack. */
export class CommandError extends Error {
  override name = "CommandError";
  readonly exitCode: number;

  constructor(message: string, kind: keyof typeof EXIT = "failed") {
    super(message);
    this.exitCode = EXIT[kind];
  }
}

/** What went wrong at the bottom, as clients wrap it in a mere "fetch failed". */
export function rootCause(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const inner = error instanceof AggregateError ? error.errors[0] : error.cause;
  return inner instanceof Error ? rootCause(inner) : error.message || error.name;
}

/** Only an error that nobody foresaw comes with its stack. */
export function explain(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return ["CommandError", "ConfigError"].includes(error.name) ? error.message : (error.stack ?? error.message);
}
