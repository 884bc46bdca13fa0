import { and, eq, sql } from "drizzle-orm";
import { prepareCall } from "../../../lib/store/call.ts";
import { type Database, rethrow } from "../../../lib/store/postgres/index.ts";
import { webInvites, webMembers, webSessions, webWorkspaces } from "../../../lib/store/tables/web.ts";
import type { Credentials, Joining, Wanted } from "../../../lib/store/web-records.ts";

const MAX_MEMBERS_LISTED = 5000;

export function createPeople(db: Database, schema: string, scope: string) {
  const access = prepareCall(db, schema, "web_access");
  const join = prepareCall(db, schema, "join_workspace");
  const keyOf = (workspaceId: string) => `${scope}/${workspaceId}`;

  return {
    access: (credentials: Credentials, wanted: Wanted) => access({ scope, ...credentials, ...wanted }),

    /** Returns the workspace's id, or false for an invite that is of no use. */
    join: (joining: Joining) => join({ scope, ...joining }),

    /** Without a name, an existing workspace keeps the one that it has. */
    async openWorkspace(id: string, name: string | undefined): Promise<void> {
      await db
        .insert(webWorkspaces)
        .values({ key: keyOf(id), scope, id, name: name ?? id })
        .onConflictDoUpdate({ target: webWorkspaces.key, set: { name: name ?? sql`${webWorkspaces.name}` } })
        .catch(rethrow);
    },

    async invite(workspaceId: string, invite: Omit<typeof webInvites.$inferInsert, "workspaceKey">): Promise<void> {
      await db
        .insert(webInvites)
        .values({ ...invite, workspaceKey: keyOf(workspaceId) })
        .catch(rethrow);
    },

    /** An API key is a member whose session does not expire. */
    async addKey(workspaceId: string, userId: string, name: string, hash: string): Promise<void> {
      const workspaceKey = keyOf(workspaceId);
      await db.insert(webSessions).values({ hash, scope, userId }).catch(rethrow);
      await db.insert(webMembers).values({ workspaceKey, userId, name, role: "member" }).catch(rethrow);
    },

    async signOut(hash: string): Promise<void> {
      await db.delete(webSessions).where(eq(webSessions.hash, hash)).catch(rethrow);
    },

    members: (workspaceId: string) =>
      db
        .select({ id: webMembers.userId, name: webMembers.name, role: webMembers.role })
        .from(webMembers)
        .where(eq(webMembers.workspaceKey, keyOf(workspaceId)))
        .orderBy(webMembers.createdAt)
        .limit(MAX_MEMBERS_LISTED)
        .catch(rethrow),

    /** Any invite that is still open may be in their hands, so all of the workspace's are withdrawn. */
    async remove(workspaceId: string, userId: string): Promise<boolean> {
      const workspaceKey = keyOf(workspaceId);
      const isThem = and(eq(webMembers.workspaceKey, workspaceKey), eq(webMembers.userId, userId));
      if (!(await db.$count(webMembers, isThem).catch(rethrow))) return false;
      await db.delete(webInvites).where(eq(webInvites.workspaceKey, workspaceKey)).catch(rethrow);
      await db.delete(webMembers).where(isThem).catch(rethrow);
      return true;
    },
  };
}
