import { and, eq, sql } from "drizzle-orm";
import { prepareCall } from "../../../lib/store/call.ts";
import { type Database, rethrow } from "../../../lib/store/postgres/index.ts";
import { webAccounts, webInvites, webMembers, webSessions, webWorkspaces } from "../../../lib/store/tables/web.ts";
import type { Credentials, Role, Wanted } from "../../../lib/store/web-records.ts";
import type { Member } from "../../protocol.ts";
import { isKey } from "../tokens.ts";

const MAX_MEMBERS_LISTED = 5000;

export function createPeople(db: Database, schema: string, scope: string) {
  const access = prepareCall(db, schema, "web_access");
  const setRole = prepareCall(db, schema, "set_role");
  const keyOf = (workspaceId: string) => `${scope}/${workspaceId}`;
  const isThem = (workspaceId: string, userId: string) =>
    and(eq(webMembers.workspaceKey, keyOf(workspaceId)), eq(webMembers.userId, userId));

  async function roleOf(workspaceId: string, userId: string): Promise<Role | undefined> {
    return (await db.select().from(webMembers).where(isThem(workspaceId, userId)).catch(rethrow))[0]?.role;
  }

  return {
    access: (credentials: Credentials, wanted: Wanted) => access({ scope, ...credentials, ...wanted }),
    roleOf,
    setRole: (workspaceId: string, userId: string, role: Role) =>
      setRole({ workspaceKey: keyOf(workspaceId), userId, role }),

    /** Returns its name. One that exists keeps the name that it has. */
    async openWorkspace(id: string, name = id): Promise<string> {
      const [opened] = await db
        .insert(webWorkspaces)
        .values({ key: keyOf(id), scope, id, name })
        .onConflictDoUpdate({ target: webWorkspaces.key, set: { id } })
        .returning()
        .catch(rethrow);
      return opened?.name ?? name;
    },

    async renameWorkspace(id: string, name: string): Promise<void> {
      await db
        .update(webWorkspaces)
        .set({ name })
        .where(eq(webWorkspaces.key, keyOf(id)))
        .catch(rethrow);
    },

    /** An API key is a member whose session does not expire. */
    async addKey(workspaceId: string, userId: string, name: string, hash: string): Promise<void> {
      const workspaceKey = keyOf(workspaceId);
      await db.insert(webSessions).values({ hash, scope, userId }).catch(rethrow);
      await db.insert(webMembers).values({ workspaceKey, userId, name, role: "member" }).catch(rethrow);
    },

    async members(workspaceId: string): Promise<Member[]> {
      const { userId, name, role, workspaceKey, createdAt } = webMembers;
      const rows = await db
        .select({ id: userId, name, role, email: webAccounts.email })
        .from(webMembers)
        .leftJoin(webAccounts, and(eq(webAccounts.userId, userId), eq(webAccounts.workspaceKey, workspaceKey)))
        .where(eq(workspaceKey, keyOf(workspaceId)))
        .orderBy(createdAt)
        .limit(MAX_MEMBERS_LISTED)
        .catch(rethrow);
      return rows.map((row) => ({ ...row, email: row.email ?? undefined, isKey: isKey(row.id) || undefined }));
    },

    async firstWorkspaceOf(userId: string): Promise<string | undefined> {
      const [first] = await db
        .select()
        .from(webMembers)
        .where(and(eq(webMembers.userId, userId), sql`starts_with(${webMembers.workspaceKey}, ${keyOf("")})`))
        .orderBy(webMembers.createdAt)
        .limit(1)
        .catch(rethrow);
      return first?.workspaceKey.slice(keyOf("").length);
    },

    /** Any invite that is still open may be in a person's hands, so all of the workspace's are withdrawn. */
    async remove(workspaceId: string, userId: string): Promise<boolean> {
      if (!(await roleOf(workspaceId, userId))) return false;
      const { workspaceKey, way, userId: owner } = webInvites;
      const mayHold = and(eq(workspaceKey, keyOf(workspaceId)), sql`(${way} = 'invite' or ${owner} = ${userId})`);
      if (isKey(userId)) await db.delete(webSessions).where(eq(webSessions.userId, userId)).catch(rethrow);
      else await db.delete(webInvites).where(mayHold).catch(rethrow);
      await db.delete(webMembers).where(isThem(workspaceId, userId)).catch(rethrow);
      return true;
    },
  };
}
