import { randomHex } from "../platform/values.ts";
import { ensure } from "./errors.ts";

type Fate = "live" | "token_expired" | "token_revoked" | "account_inactive";

const MAX_LIVE = 2;

/** The tokens that one workspace has ever given the app. */
export class Tokens {
  readonly #access = new Map<string, Fate>();
  /** A refresh token that has been used stays good for a grace period. */
  readonly #refresh = new Map<string, "fresh" | "used" | "revoked">();

  /** Beyond two live tokens, the oldest is revoked. */
  issue(): string {
    const token = `xoxb-fake-${randomHex(24)}`;
    const live = [...this.#access].filter(([, fate]) => fate === "live");
    for (const [old] of live.slice(0, 1 - MAX_LIVE)) this.#access.set(old, "token_revoked");
    this.#access.set(token, "live");
    return token;
  }

  issueRefresh(): string {
    const token = `xoxe-fake-${randomHex(24)}`;
    this.#refresh.set(token, "fresh");
    return token;
  }

  knows = (token: unknown) => this.#access.has(String(token)) || this.#refresh.has(String(token));

  isLive = (token: unknown) => this.#access.get(String(token)) === "live";

  check(token: unknown): void {
    ensure(this.isLive(token), this.#access.get(String(token)) ?? "invalid_auth");
  }

  spendRefresh(token: string): void {
    ensure((this.#refresh.get(token) ?? "revoked") !== "revoked", "invalid_refresh_token");
    this.#refresh.set(token, "used");
  }

  endGrace(): void {
    for (const [token, state] of this.#refresh) if (state === "used") this.#refresh.set(token, "revoked");
  }

  end(fate: Exclude<Fate, "live">): void {
    for (const token of this.#access.keys()) if (this.isLive(token)) this.#access.set(token, fate);
    if (fate !== "token_expired") for (const token of this.#refresh.keys()) this.#refresh.set(token, "revoked");
  }
}
