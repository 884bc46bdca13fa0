import type { Replacement, WholeVault } from "../store/vault.ts";
import { isSealed, type Keyring } from "../support/keyring.ts";

/** Leaves time to answer under the shortest limit of a host or a proxy. */
const WORK_MS = 20_000;

function summarise(isDone: boolean, unreadable: number, { hasFallbacks }: Keyring): string {
  if (!isDone) return "Some values are still under an old key. Call this again.";
  if (unreadable)
    return `No key opens ${unreadable} of the values. Add the key that they were made with to ENCRYPTION_KEY_FALLBACKS and call this again, or have them installed or signed in anew.`;
  return hasFallbacks
    ? "Everything is under ENCRYPTION_KEY. If every instance runs with it, ENCRYPTION_KEY_FALLBACKS can go."
    : "Everything is under ENCRYPTION_KEY.";
}

/** Puts every secret in the vault under the present key, while the bot goes on using and changing them. */
export async function rotateKeys(vault: WholeVault, keyring: Keyring) {
  const stopsAt = Date.now() + WORK_MS;
  const counts = { reencrypted: 0, current: 0, unreadable: 0 };
  let isDone = true;
  for await (const page of vault.pages("")) {
    const replacements: Replacement[] = [];
    for (const { name, value: before } of page.filter(({ value }) => isSealed(value))) {
      if (await keyring.isCurrent(before)) {
        counts.current++;
        continue;
      }
      const text = await keyring.open(name, before);
      if (text === undefined) counts.unreadable++;
      else replacements.push({ name, before, after: await keyring.seal(name, text) });
    }
    if (!replacements.length) continue;
    const replaced = await vault.replaceAll(replacements);
    counts.reencrypted += replaced;
    // One that changed meanwhile may have been written by an instance that still has the old key.
    isDone &&= replaced === replacements.length && Date.now() < stopsAt;
    if (Date.now() >= stopsAt) break;
  }
  return { ...counts, canRemoveFallbacks: isDone, summary: summarise(isDone, counts.unreadable, keyring) };
}
