import { unlessRefused } from "../../lib/contract/errors.ts";
import type { NamedChannel, Naming } from "../../lib/contract/naming.ts";
import { cached } from "../../lib/support/cache.ts";
import { joinedChannels } from "./channels.ts";
import { isDirect } from "./place.ts";
import type { Workspaces } from "./workspace.ts";

/** Each costs a request. The channels of further ones are named by id, with their workspace. */
const MAX_WORKSPACES = 20;
const LIST_TTL_MS = 60_000;

export function createNaming(workspaces: Workspaces): Naming {
  const among = async (workspaceId?: string) =>
    workspaceId ? [workspaceId] : (await workspaces.candidates()).slice(0, MAX_WORKSPACES);

  async function first<T>(workspaceId: string | undefined, ask: (id: string) => Promise<T | undefined>) {
    for (const id of await among(workspaceId)) {
      const found = await ask(id).catch(unlessRefused);
      if (found) return found;
    }
  }

  const channelsOf = cached(async (workspaceId) => {
    const { api, directory } = workspaces.get(workspaceId);
    const workspaceName = (await directory.self()).team;
    const joined = await joinedChannels(api, { exclude_archived: true });
    return joined.flatMap(({ id, name }): NamedChannel[] =>
      id && name ? [{ workspaceId, workspaceName, channelId: id, name }] : [],
    );
  }, LIST_TTL_MS);

  return {
    channel: (channelId, given) =>
      first(given, async (workspaceId) => {
        if (isDirect(channelId)) return undefined;
        const { name } = await workspaces.get(workspaceId).directory.channelOf(channelId);
        // A group DM's name lists its people.
        return name && !name.startsWith("mpdm-") ? { workspaceId, channelId, name } : undefined;
      }),

    async channels() {
      const lists = await Promise.allSettled((await among()).map(channelsOf));
      const [failure] = lists;
      if (failure?.status === "rejected" && lists.every(({ status }) => status === "rejected")) throw failure.reason;
      return lists.flatMap((list) => (list.status === "fulfilled" ? list.value : []));
    },

    person: (userId, given) => first(given, (workspaceId) => workspaces.get(workspaceId).directory.userName(userId)),
  };
}
