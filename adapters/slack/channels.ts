import type { Channel } from "../../lib/contract/directory.ts";
import type { Message } from "../../lib/contract/message.ts";
import type { Args, Result, SlackApi } from "./api.ts";
import { isOrganisationId } from "./directory.ts";
import type { Workspace } from "./workspace.ts";

const MAX_PAGES = 10;
const PAGE_SIZE = 999;

/** The public and private channels that the bot is in. */
export async function joinedChannels(api: SlackApi, args: Args<"users.conversations">) {
  const found: NonNullable<Result<"users.conversations">["channels"]> = [];
  for (let cursor: string | undefined, pages = 0; pages < MAX_PAGES; pages++) {
    const page = await api.call("users.conversations", {
      types: "public_channel,private_channel",
      limit: PAGE_SIZE,
      cursor,
      ...args,
    });
    found.push(...(page.channels ?? []));
    cursor = page.response_metadata?.next_cursor;
    if (!cursor) break;
  }
  return found;
}

export async function channels({ api, directory }: Workspace, question: Message): Promise<Channel[]> {
  const found = new Map<string, Channel>();
  for (const listed of await directory.teamsToList(question)) {
    const team = listed || question.workspaceId;
    for (const channel of await joinedChannels(api, { team_id: team })) {
      const { id, name = "", is_private: isPrivate, context_team_id: home, shared_team_ids: shared = [] } = channel;
      // One token can serve several workspaces of an organisation.
      const isHere = !home || isOrganisationId(home) || [home, ...shared].includes(team);
      if (id && isHere) found.set(id, { id, name, isPublic: isPrivate === false });
    }
  }
  return [...found.values()];
}
