import { and, eq, isNull, type SQL, sql } from "drizzle-orm";
import type { Naming } from "../../../lib/contract/naming.ts";
import { type Database, rethrow } from "../../../lib/store/postgres/index.ts";
import { webChannels, webMembers, webWorkspaces } from "../../../lib/store/tables/web.ts";

const MAX_CHANNELS = 2000;

export function createNaming(db: Database, scope: string): Naming {
  const inScope = (key: typeof webChannels.workspaceKey | typeof webMembers.workspaceKey, workspaceId?: string) =>
    workspaceId ? eq(key, `${scope}/${workspaceId}`) : sql`starts_with(${key}, ${`${scope}/`})`;

  async function shared(where: SQL | undefined, limit: number) {
    const { workspaceKey, id, name, owner } = webChannels;
    const rows = await db
      .select({ workspaceKey, channelId: id, name, workspaceName: webWorkspaces.name })
      .from(webChannels)
      .leftJoin(webWorkspaces, eq(webWorkspaces.key, workspaceKey))
      .where(and(isNull(owner), where))
      .limit(limit)
      .catch(rethrow);
    return rows.map(({ workspaceKey, workspaceName, ...channel }) => {
      const workspaceId = workspaceKey.slice(scope.length + 1);
      return { ...channel, workspaceId, workspaceName: workspaceName ?? workspaceId };
    });
  }

  return {
    async channel(channelId, workspaceId) {
      const where = and(inScope(webChannels.workspaceKey, workspaceId), eq(webChannels.id, channelId));
      const [found, another] = await shared(where, 2);
      return another ? undefined : found;
    },
    channels: () => shared(inScope(webChannels.workspaceKey), MAX_CHANNELS),
    async person(userId, workspaceId) {
      const isThem = and(eq(webMembers.userId, userId), inScope(webMembers.workspaceKey, workspaceId));
      return (await db.select({ name: webMembers.name }).from(webMembers).where(isThem).limit(1).catch(rethrow))[0]
        ?.name;
    },
  };
}
