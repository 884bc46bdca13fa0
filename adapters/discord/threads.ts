import type { APIThreadChannel } from "discord-api-types/v10";
import { unlessRefused } from "../../lib/contract/errors.ts";
import type { Readable } from "../../lib/contract/history.ts";
import type { DiscordApi } from "./api.ts";
import { firstIdAt } from "./content.ts";
import { CHANNEL } from "./protocol.ts";

const PAGE_SIZE = 100;
const MAX_PAGES = 5;

/** Discord lists the latest to be archived first, and nothing is written in a thread after that. */
async function archived(api: DiscordApi, { channelId: channel, since, until }: Readable) {
  const found: APIThreadChannel[] = [];
  for (let before: string | undefined, pages = 0; pages < MAX_PAGES; pages++) {
    const page = await api("GET /channels/:channel/threads/archived/public", { channel }, { limit: PAGE_SIZE, before });
    found.push(...(page.threads as APIThreadChannel[]));
    before = found.at(-1)?.thread_metadata?.archive_timestamp;
    if (!page.has_more || !before || !(since || until) || Date.parse(before) < (since ?? 0)) break;
  }
  return found;
}

/** The public threads of a channel or a forum that have been written in since the start of the range. */
export async function threadsOf(api: DiscordApi, guild: string, target: Readable) {
  const { channelId, since } = target;
  const [active, closed = []] = await Promise.all([
    api("GET /guilds/:guild/threads/active", { guild }).catch(unlessRefused),
    archived(api, target).catch(unlessRefused),
  ]);
  return [...((active?.threads ?? []) as APIThreadChannel[]), ...closed].filter(
    ({ id, type, parent_id: parent, last_message_id: last }) =>
      parent === channelId && type !== CHANNEL.PrivateThread && BigInt(last ?? id) >= firstIdAt(since ?? 0),
  );
}
