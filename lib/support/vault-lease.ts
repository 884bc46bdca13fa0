import type { Vault } from "../contract/vault.ts";

/**
 * For work that must never run twice at once, such as spending a refresh token. It is kept in Postgres, so it holds when
 * Redis is lost. Resolves to the way to give it back, or to nothing while someone else has it.
 */
export async function takeLease(vault: Vault, name: string, ttlMs: number) {
  const owner = crypto.randomUUID();
  const release = () => vault.swap(name, owner, undefined).catch(() => false);
  return (await vault.swap(name, undefined, owner, ttlMs)) ? release : undefined;
}
