import { and, eq, gt, inArray, sql } from "drizzle-orm";
import { prepareCall } from "../../../lib/store/call.ts";
import { type Database, rethrow } from "../../../lib/store/postgres/index.ts";
import { webAccounts, webInvites, webSessions } from "../../../lib/store/tables/web.ts";
import type { Joining, Vouched } from "../../../lib/store/web-records.ts";

export function createSessions(db: Database, schema: string, scope: string) {
  const join = prepareCall(db, schema, "join_workspace");
  const signIn = prepareCall(db, schema, "sign_in");
  const { hash, userId, expiresAt, seenAt } = webSessions;

  return {
    join: (joining: Joining) => join({ scope, ...joining }),
    signIn: (vouched: Vouched) => signIn({ scope, ...vouched }),

    /** A person's, the last used first. */
    of: (person: string) =>
      db
        .select()
        .from(webSessions)
        .where(and(eq(userId, person), eq(webSessions.scope, scope), gt(expiresAt, sql`now()`)))
        .orderBy(sql`${seenAt} desc nulls last`)
        .catch(rethrow),

    /** Links for a new device go too, as one of these sessions may have made them. */
    async end(hashes: string[]): Promise<void> {
      const isOne = and(inArray(hash, hashes), eq(webSessions.scope, scope));
      const owners = db.select({ userId }).from(webSessions).where(isOne);
      const isOpen = and(eq(webInvites.way, "device"), eq(webInvites.usesLeft, 0));
      await db
        .delete(webInvites)
        .where(and(isOpen, inArray(webInvites.userId, owners)))
        .catch(rethrow);
      await db.delete(webSessions).where(isOne).catch(rethrow);
    },

    /** An account at the provider, by its subject or its member. */
    async account(workspaceId: string, by: "subject" | "userId", value: string) {
      const isIt = and(eq(webAccounts.workspaceKey, `${scope}/${workspaceId}`), eq(webAccounts[by], value));
      return (await db.select().from(webAccounts).where(isIt).catch(rethrow))[0];
    },
  };
}
