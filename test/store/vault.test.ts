import { sql } from "drizzle-orm";
import { expect, test } from "vitest";
import { rotateKeys } from "../../lib/operate/keys.ts";
import { createVault } from "../../lib/store/vault.ts";
import { readKeyring } from "../../lib/support/keyring.ts";
import { createSafe } from "../../lib/support/safe.ts";
import { sharedStores } from "../support/stores.ts";

const [OLD, NEW] = ["o".repeat(32), "n".repeat(32)];
const BOTH = { ENCRYPTION_KEY: NEW, ENCRYPTION_KEY_FALLBACKS: OLD };

async function safes() {
  const { db } = await sharedStores();
  const id = crypto.randomUUID();
  const vault = createVault(db, id);
  const log = { warn() {} };
  const [old, next] = [OLD, NEW].map((key) =>
    createSafe("thing", { vault, log, keyring: readKeyring({ ENCRYPTION_KEY: key }) }),
  );
  return { db, id, vault, old, next };
}

test("rotating goes through every page, and keeps expiry, plain values and other bots' values", async () => {
  const { db, id, vault, old, next } = await safes();
  const other = await safes();
  await other.old.set("0", { count: 0 });
  for (let count = 0; count < 520; count++) await old.set(String(count), { count }, count ? undefined : 60_000);
  await vault.set("plain", "text");
  expect(await rotateKeys(vault, readKeyring(BOTH))).toMatchObject({
    reencrypted: 520,
    current: 0,
    canRemoveFallbacks: true,
  });
  expect((await next.list()).filter(({ id, value }) => value?.count === Number(id))).toHaveLength(520);
  expect([await vault.get("plain"), await other.old.get("0")]).toEqual(["text", { count: 0 }]);
  const { rows } = await db.execute(
    sql`select name from threadline.vault where bot = ${id} and expires_at is not null`,
  );
  expect(rows).toEqual([{ name: "thing:0" }]);
});

test("a value that changes during the rotation keeps its change, and the old key must stay", async () => {
  const { vault, old, next } = await safes();
  await old.set("a", { count: 1 });
  const overtaken = { ...vault, replaceAll: (all) => old.set("a", { count: 2 }).then(() => vault.replaceAll(all)) };
  expect(await rotateKeys(overtaken, readKeyring(BOTH))).toMatchObject({ reencrypted: 0, canRemoveFallbacks: false });
  expect(await rotateKeys(vault, readKeyring(BOTH))).toMatchObject({ reencrypted: 1, canRemoveFallbacks: true });
  expect(await next.get("a")).toEqual({ count: 2 });
});

test("a value is of no use under another name, and updates at once are all kept", async () => {
  const { vault, old } = await safes();
  await old.set("mine", { count: 0 });
  await vault.set("thing:yours", await vault.get("thing:mine"));
  expect(await old.get("yours")).toBeUndefined();
  await Promise.all(Array.from({ length: 8 }, () => old.update("mine", ({ count }) => ({ count: count + 1 }))));
  expect(await old.get("mine")).toEqual({ count: 8 });
  const claims = await Promise.all(["a", "b", "c"].map((owner) => vault.swap("lease", undefined, owner, 60_000)));
  expect(claims.filter(Boolean)).toHaveLength(1);
});
