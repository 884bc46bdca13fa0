import { type Database, rethrow } from "./postgres/index.ts";
import { adminActions } from "./tables/core.ts";

export async function noteAdminAction(db: Database, action: typeof adminActions.$inferInsert): Promise<void> {
  await db.insert(adminActions).values(action).catch(rethrow);
}
