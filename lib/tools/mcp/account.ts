import type { McpServer } from "../../config/options.ts";
import { digest } from "../../support/crypto.ts";
import { clip } from "../../support/text.ts";

/** A server, as seen with one set of credentials. */
export interface Account {
  name: string;
  server: McpServer;
  /** Set only where each person has their own sign-in. */
  person?: string | undefined;
}

export interface Tokens {
  /** An access token other than `rejected`. Throws `SignedOut` if only a new sign-in can give one. */
  get(account: Account, rejected?: string): Promise<string>;
}

export class SignedOut extends Error {
  override name = "SignedOut";

  constructor({ name, server }: Account) {
    super(`${server.oauth?.mode === "user" ? "The person" : "The bot's operator"} has to sign in to ${name} again.`);
  }
}

export const accountOf = (name: string, server: McpServer, person?: string): Account => ({
  name,
  server,
  person: server.oauth?.mode === "user" ? person : undefined,
});

export const storeKey = async (kind: string, ...parts: unknown[]) => `mcp:${kind}:${await digest(...parts)}`;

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
