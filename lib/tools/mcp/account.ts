import type { McpServer } from "../../config/options.ts";
import { digest } from "../../support/digest.ts";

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
