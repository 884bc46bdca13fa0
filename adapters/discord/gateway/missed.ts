import { looseList } from "../../../lib/support/fields.ts";
import { PAGE_SIZE } from "../messages.ts";
import { gatewayMessage, type MessageEvent } from "../normalise.ts";
import type { Context } from "./context.ts";
import { isAfter, withinReach } from "./plan.ts";
import { retry } from "./retry.ts";
import type { MissedChannel } from "./state.ts";

const MAX_PAGES = 5;
/** About five minutes. New messages in the channel wait meanwhile, so it cannot be tried for ever. */
const MAX_FAILURES = 60;

const listing = looseList(gatewayMessage);

/** What was written in a channel during a gap, oldest first. Of too many messages, it keeps the newest. */
export async function fetchMissed(context: Context, id: string, channel: MissedChannel): Promise<MessageEvent[]> {
  const { api, state, log } = context;
  const after = withinReach(channel.after);

  async function page(bound: { after?: string; before?: string }): Promise<MessageEvent[] | undefined> {
    if (state.gap.requestsLeft <= 0) return undefined;
    state.gap.requestsLeft--;
    const read = () => api("GET /channels/:channel/messages", { channel: id }, { limit: PAGE_SIZE, ...bound });
    return listing.parse(await retry(context, "Reading a Discord channel", read, MAX_FAILURES));
  }

  const oldest = await page({ after });
  const found = new Map(oldest?.map((message) => [message.id, message]));
  let isWhole = oldest !== undefined && oldest.length < PAGE_SIZE;
  // The rest is read backwards, because the newest messages are the ones still worth an answer.
  for (let pages = 1, before: string | undefined; !isWhole && pages < MAX_PAGES; pages++) {
    const newest = await page({ before });
    if (!newest) break;
    const fresh = newest.filter((message) => isAfter(message.id, after) && !found.has(message.id));
    for (const message of fresh) found.set(message.id, message);
    isWhole = fresh.length < PAGE_SIZE;
    before = newest.at(-1)?.id;
  }
  if (!isWhole) log.warn("The catch-up reached its limit, and left out messages of a Discord channel", { channel: id });

  return [...found.values()]
    .sort((one, other) => (isAfter(one.id, other.id) ? 1 : -1))
    .map((message) => ({ ...message, guild_id: channel.guild, channel_type: channel.type }));
}
