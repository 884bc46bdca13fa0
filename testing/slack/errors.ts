/** Becomes `{ ok: false, error }`. The message is Slack's name for the error. */
export class SlackError extends Error {
  /** The scope that is missing. */
  needed?: string | undefined;
}

export function ensure(condition: unknown, error: string, needed?: string): asserts condition {
  if (!condition) throw Object.assign(new SlackError(error), { needed });
}
