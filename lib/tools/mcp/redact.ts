import { clip } from "../../support/text.ts";

const MIN_SECRET_CHARS = 8;
const MAX_CHARS = 4000;

/** An error's message, fit for a log or a model: servers sometimes quote the credentials that they refuse. */
export function redacted(error: unknown, secrets: (string | undefined)[]): string {
  let message = error instanceof Error ? error.message : String(error);
  for (const word of secrets.flatMap((secret) => secret?.split(" ") ?? [])) {
    if (word.length >= MIN_SECRET_CHARS) message = message.replaceAll(word, "[secret]");
  }
  return clip(message, MAX_CHARS);
}
