import { sql } from "drizzle-orm";
import type { Environment } from "../config/environment.ts";
import { ConfigError } from "../contract/errors.ts";
import { type Database, driverError, sqlState } from "./postgres/index.ts";
import { checkpointParts, deployments, lanes, messages, runs, turns } from "./tables/core.ts";

const NO_SUCH_TABLE = "42P01";

type Deployment = Pick<Environment, "deployment" | "DATABASE_URL">;

/** Tells a database from its copies, which hold the same rows. Neon's pooled and direct addresses are one database. */
function addressOf({ DATABASE_URL: url = "postgres://embedded" }: Deployment): string {
  const { hostname, pathname } = new URL(url);
  return hostname.replace("-pooler.", ".") + pathname;
}

/** Neon gives each branch a host of its own. Elsewhere, another address may well be another way to the same data. */
const isBranchOf = (recorded: string, own: string) =>
  recorded !== own && [recorded, own].every((address) => address.includes(".neon.tech/"));

async function productionAddress(db: Database): Promise<string | undefined> {
  try {
    return (await db.select().from(deployments)).find(({ name }) => name === "production")?.address;
  } catch (error) {
    if (sqlState(error) === NO_SUCH_TABLE) return undefined;
    throw driverError(error);
  }
}

function refusal({ deployment }: Deployment): ConfigError {
  return new ConfigError(
    `DATABASE_URL is production's database, and this is a ${deployment} deployment. Give it a database or a Neon branch of its own. If production does not use this database, a migration without THREADLINE_ENV marked it. Clear the mark in SQL: delete from threadline.deployments where name = 'production'`,
  );
}

/** Production is never refused, so it makes no query here. */
export async function assertMayRun(db: Database, own: Deployment): Promise<void> {
  if (own.deployment !== "production" && (await productionAddress(db))) throw refusal(own);
}

export async function assertMayMigrate(db: Database, own: Deployment): Promise<void> {
  const recorded = own.deployment === "production" ? undefined : await productionAddress(db);
  if (recorded && !isBranchOf(recorded, addressOf(own))) throw refusal(own);
}

/** Records whose database this is. A branch of production's is first rid of the work that was open when it was made. */
export async function recordDeployment(db: Database, own: Deployment): Promise<void> {
  if (own.deployment !== "production" && (await productionAddress(db))) {
    await db.execute(sql`
      with idle as (update ${lanes} set fence = fence + 1, turn_id = null, wake_at = null where wake_at is not null),
        unpaused as (delete from ${runs}),
        forgotten as (delete from ${checkpointParts}),
        dropped as (delete from ${messages} where turn_id is null),
        ended as (update ${turns} set status = 'undeliverable', checkpoint = null where status = 'running')
      delete from ${deployments}`);
  }
  const address = addressOf(own);
  await db
    .insert(deployments)
    .values({ name: own.deployment, address })
    .onConflictDoUpdate({ target: deployments.name, set: { address } });
}
