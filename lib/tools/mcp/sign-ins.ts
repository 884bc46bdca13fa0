import type { Env, Log } from "../../contract/host.ts";
import type { Vault } from "../../contract/vault.ts";
import { digest } from "../../support/crypto.ts";
import { readKeyring } from "../../support/keyring.ts";
import { createSafe } from "../../support/safe.ts";

export const GRANTS = "mcp:grant";
export const TICKETS = "mcp:ticket";

export interface SignIn {
  server: string;
  scope?: string | undefined;
  /** Milliseconds since 1970. */
  signedInAt: number;
}

/** The ids of all of a person's grants start with this, so that they are found whatever servers are configured. */
export const grantsOf = async (person: string | undefined) => `${await digest(person)}:`;

/** One person's sign-ins, for their export and erasure. `person` is `ADAPTER/USER_ID`. */
export function signInsOf(vault: Vault, env: Env, log: Log, person: string) {
  const read = async <T>(kind: string, prefix?: string) =>
    env.ENCRYPTION_KEY ? createSafe<T>(kind, { vault, keyring: readKeyring(env), log }).list(prefix) : [];

  /** Those that are yet to be finished expire within minutes, so there are few to look through. */
  async function unfinished(kind: string): Promise<string[]> {
    const all = await read<{ person?: string; ticket?: { person?: string } }>(kind);
    return all.flatMap(({ id, value }) => ((value?.ticket ?? value)?.person === person ? `${kind}:${id}` : []));
  }

  return {
    async list(): Promise<SignIn[]> {
      return (await read<{ about: SignIn }>(GRANTS, await grantsOf(person))).flatMap(({ value }) => value?.about ?? []);
    },
    /** Resolves to how many there were. */
    async erase(): Promise<number> {
      for (const kind of [TICKETS, "mcp:flow"]) await Promise.all((await unfinished(kind)).map(vault.take));
      const grants = await vault.list(`${GRANTS}:${await grantsOf(person)}`);
      await Promise.all(grants.map(({ name }) => vault.take(name)));
      return grants.length;
    },
  };
}
