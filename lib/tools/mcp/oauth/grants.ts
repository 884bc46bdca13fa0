import { digest } from "../../../support/crypto.ts";
import type { Keyring } from "../../../support/keyring.ts";
import { createSafe } from "../../../support/safe.ts";
import { backoffMs, sleep } from "../../../support/time.ts";
import { takeLease } from "../../../support/vault-lease.ts";
import { type Account, SignedOut, storeKey } from "../account.ts";
import type { McpServices } from "../contract.ts";
import { GRANTS, grantsOf, type SignIn } from "../sign-ins.ts";
import { type Authority, type Grant, STEP_MS } from "./authority.ts";

const LEASE_MS = STEP_MS + 10_000;

/** With the address in it, a sign-in does not follow a name that is pointed at another server. */
const idOf = async ({ name, server, person }: Account) =>
  (await grantsOf(person)) + (await digest(name, server.url, server.oauth?.mode));

function usableToken({ tokens, expiresAt = Number.POSITIVE_INFINITY }: Grant, rejected: string | undefined) {
  const isDue = Date.now() >= expiresAt && tokens?.refresh_token;
  return isDue || tokens?.access_token === rejected ? undefined : tokens?.access_token;
}

export type Grants = ReturnType<typeof createGrants>;

/** Finished sign-ins. They are read for each operation, so that no instance holds on to an old one. */
export function createGrants({ vault, log }: McpServices, keyring: Keyring, authority: Authority) {
  const safe = createSafe<Grant & { about: SignIn }>(GRANTS, { vault, keyring, log });

  async function load(account: Account): Promise<Grant> {
    const grant = await safe.get(await idOf(account));
    if (!grant) throw new SignedOut(account);
    return grant;
  }

  /** Under the lease. */
  async function refresh(account: Account, rejected: string | undefined): Promise<string> {
    const grant = await load(account);
    const renewedMeanwhile = usableToken(grant, rejected);
    if (renewedMeanwhile) return renewedMeanwhile;
    const next = await authority.refresh(account, grant);
    if (next?.tokens) {
      // The old refresh token may be spent, so a lost write would cost the sign-in.
      // One that was erased meanwhile is not brought back.
      const save = async () => safe.update(await idOf(account), ({ about }) => ({ ...next, about }));
      await save().catch(() => sleep(backoffMs(1)).then(save));
      return next.tokens.access_token;
    }
    const latest = await load(account);
    if (latest.tokens && latest.tokens.access_token !== grant.tokens?.access_token) return latest.tokens.access_token;
    await safe.take(await idOf(account));
    throw new SignedOut(account);
  }

  /** Gives nothing while another refresh runs: a refresh token that is used twice can end the whole sign-in. */
  async function refreshAlone(account: Account, rejected: string | undefined): Promise<string | undefined> {
    const release = await takeLease(vault, await storeKey("refresh", await idOf(account)), LEASE_MS);
    return release && refresh(account, rejected).finally(release);
  }

  return {
    async save(account: Account, grant: Grant): Promise<void> {
      const about = { server: account.name, scope: grant.tokens?.scope ?? grant.scope, signedInAt: Date.now() };
      await safe.set(await idOf(account), { ...grant, about });
    },
    /** Nothing is left with which the bot could act for them. */
    remove: async (account: Account) => void (await safe.take(await idOf(account))),
    async get(account: Account, rejected?: string): Promise<string> {
      const deadline = Date.now() + LEASE_MS;
      for (let waits = 0; Date.now() < deadline; waits++) {
        const grant = await load(account);
        let token = usableToken(grant, rejected);
        if (!token && !grant.tokens?.refresh_token) throw new SignedOut(account);
        token ??= await refreshAlone(account, rejected);
        if (token) return token;
        await sleep(backoffMs(waits));
      }
      throw new Error("Another instance is still refreshing the token");
    },
  };
}
