import { FLOW_MS } from "../../../support/browser-flows.ts";
import { randomSecret } from "../../../support/crypto.ts";
import { createSecretSafe } from "../../../support/safe.ts";
import type { Account } from "../account.ts";
import type { Catalog } from "../catalog.ts";
import type { McpServices } from "../contract.ts";
import type { OAuthSettings } from "../settings.ts";
import { TICKETS } from "../sign-ins.ts";

export const LINK_MINUTES = 10;
const LINK_MS = LINK_MINUTES * 60_000;

/** From a link's making to the end of its sign-in. */
export const SIGN_IN_MS = LINK_MS + FLOW_MS;

/** What a link allows. */
export interface Ticket {
  name: string;
  url: string;
  person?: string | undefined;
  /** Whose sign-in it becomes, in words. */
  holder: string;
  /** The token of the job for which their run waits. */
  job?: string | undefined;
}

export type Links = ReturnType<typeof createLinks>;

/** Short-lived links that each start one sign-in. */
export function createLinks({ vault, log }: McpServices, settings: OAuthSettings, catalog: Catalog) {
  const tickets = createSecretSafe<Ticket>(TICKETS, { vault, keyring: settings.keyring, log });
  return {
    peek: tickets.get,
    spend: tickets.take,
    async issue(account: Account, holder: string, job?: string): Promise<string> {
      const { name, server, person } = account;
      const secret = randomSecret();
      await tickets.set(secret, { name, url: server.url, person, holder, job }, LINK_MS);
      await catalog.expectSignIn(account, SIGN_IN_MS);
      return `${settings.baseUrl}/start?ticket=${secret}`;
    },
  };
}
