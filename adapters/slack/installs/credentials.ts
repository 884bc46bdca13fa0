import { codeOf, PlatformError, troubleOf } from "../../../lib/contract/errors.ts";
import type { Log } from "../../../lib/contract/host.ts";
import type { Vault } from "../../../lib/contract/vault.ts";
import type { Safe } from "../../../lib/support/safe.ts";
import { backoffMs, retrying, sleep } from "../../../lib/support/time.ts";
import { takeLease } from "../../../lib/support/vault-lease.ts";
import { INSTALL_IT } from "../api.ts";
import { type Access, type Installation, OAUTH_TIMEOUT_MS, type OAuth } from "./oauth.ts";

const TRIES = 3;
const LEASE_MS = (TRIES + 1) * OAUTH_TIMEOUT_MS;
/** How long a token that still works is used without another try at renewing it. */
const RETRY_AFTER_MS = 30_000;
const SPENT = /^(invalid_refresh_token|invalid_grant|token_revoked|account_inactive)$/;

export const NOT_INSTALLED = "not_installed";

export interface TokenServices {
  safe: Safe<Installation>;
  vault: Vault;
  /** What the names of leases start with. */
  prefix: string;
  oauth: OAuth;
  log: Log;
}

/** Repeats work that may or may not have happened. */
export const retryUncertain = <T>(work: () => Promise<T>): Promise<T> =>
  retrying(work, (error, failures) =>
    failures < TRIES && troubleOf(error).kind === "uncertain" ? backoffMs(failures - 1) : undefined,
  );

const isDue = ({ refreshToken, refreshAt = 0 }: Access) => Boolean(refreshToken) && Date.now() >= refreshAt;

const works = ({ token, expiresAt }: Access, refused?: string) =>
  token !== refused && !(expiresAt && Date.now() >= expiresAt);

/** The token of one installation. It is read once, and again only when it is due or Slack refuses it. */
export function createCredentials(workspaceId: string, { safe, vault, prefix, oauth, log }: TokenServices) {
  let known: Installation | undefined;
  /** What Slack gave for the token `old`, until Postgres has it. */
  let unsaved: { old: string; access: Access } | undefined;
  let retryAt = 0;
  let lastRefreshed: { token: string; at: number } | undefined;
  let reading: Promise<Installation | undefined> | undefined;
  let renewing: Promise<void> | undefined;

  async function sync(): Promise<Installation | undefined> {
    const change = unsaved;
    // An install, an uninstall or a refresh that happened meanwhile stands.
    const merge = (stored: Installation) => (stored.token === change?.old ? { ...stored, ...change.access } : stored);
    const stored = await safe.update(workspaceId, merge);
    if (change !== unsaved) return known;
    [known, unsaved] = [stored, undefined];
    return stored;
  }

  function read(): Promise<Installation | undefined> {
    reading ??= sync().finally(() => {
      reading = undefined;
    });
    return reading;
  }

  /** Under the lease. */
  async function refresh(seen: string): Promise<void> {
    const before = await sync();
    if (before?.token !== seen || !before.refreshToken) return;
    const { token, refreshToken, expiresAt } = before;
    // Slack honours a refresh token for a short while after its use, so a lost response is asked for again at once.
    const access = await retryUncertain(() => oauth.refresh(refreshToken)).catch((cause: unknown): Access => {
      if (!SPENT.test(String(codeOf(cause))))
        throw new PlatformError("Slack did not renew the token", { kind: "uncertain" }, { cause });
      log.error("Slack will not renew a token, so its workspace must install the app again", {
        workspaceId,
        error: cause,
      });
      return { token, expiresAt, refreshToken: undefined };
    });
    [known, unsaved] = [
      { ...before, ...access },
      { old: token, access },
    ];
    lastRefreshed = { token: access.token, at: Date.now() };
    await retryUncertain(sync);
  }

  /** It needs Postgres to begin, so no refresh token is spent during an outage. */
  async function renew(refused: string | undefined): Promise<void> {
    for (let waits = 0; ; waits++) {
      const stored = await read();
      if (!stored?.refreshToken || (works(stored, refused) && !isDue(stored))) return;
      // A token that is refused as soon as it is made will not be mended by another.
      if (stored.token === lastRefreshed?.token && Date.now() - lastRefreshed.at < RETRY_AFTER_MS) return;
      const release = await takeLease(vault, `${prefix}:refresh:${workspaceId}`, LEASE_MS);
      // With a token that is not stored yet, the lease is left to lapse: the next holder would use a spent one.
      if (release) return refresh(stored.token).finally(() => unsaved ?? release());
      if (works(stored, refused)) return;
      await sleep(Math.min(1000, backoffMs(waits)));
    }
  }

  async function obtain(refused?: string): Promise<string> {
    renewing ??= renew(refused).finally(() => {
      renewing = undefined;
      retryAt = known && isDue(known) ? Date.now() + RETRY_AFTER_MS : 0;
    });
    await renewing.catch((error: unknown) => {
      if (!known || !works(known, refused)) throw error;
      log.warn("A Slack token could not be renewed and stored yet", { workspaceId, error });
    });
    if (known) return known.token;
    throw new PlatformError(
      `The app is not installed in ${workspaceId}`,
      { kind: "forbidden", fix: `The workspace ${workspaceId} has not installed the app. ${INSTALL_IT}` },
      { code: NOT_INSTALLED },
    );
  }

  return {
    read,
    isKnown: () => Boolean(known),
    forget(): void {
      known = undefined;
    },

    current(): string | Promise<string> {
      const isSettled = known && !unsaved && (!isDue(known) || (Date.now() < retryAt && works(known)));
      return isSettled && known ? known.token : obtain();
    },

    async replace(refused: string): Promise<string | undefined> {
      // What is under way may have begun before the refusal, and so may settle for the same token.
      await renewing?.catch(() => {});
      const token = known && known.token !== refused && works(known) ? known.token : await obtain(refused);
      return token === refused ? undefined : token;
    },
  };
}
