import { unlessRefused } from "../../lib/contract/errors.ts";
import { looseList } from "../../lib/support/fields.ts";
import type { DiscordApi } from "./api.ts";
import { type DiscordMessage, discordMessage, WITH_WORDS } from "./content.ts";
import type { Input } from "./protocol.ts";
import { FLAG, MESSAGE } from "./protocol.ts";
import { WHISPER_MARK } from "./whisper.ts";

export const PAGE_SIZE = 100;

const listing = looseList(discordMessage);

/** Oldest first. */
export const listMessages = async (api: DiscordApi, channel: string, query: Input<"GET /channels/:channel/messages">) =>
  listing.parse(await api("GET /channels/:channel/messages", { channel }, query)).reverse();

/** Nothing, for one that is deleted, elsewhere or closed to the bot. */
export const fetchMessage = async (api: DiscordApi, channel: string, id: string) =>
  discordMessage.safeParse(
    await api("GET /channels/:channel/messages/:message", { channel, message: id }).catch(unlessRefused),
  ).data;

/** Not Discord's own notices, nor a whisper, which may hold a sign-in link that no model should see. */
export const isPublicWords = ({ type, flags = 0, content }: DiscordMessage): boolean =>
  WITH_WORDS.includes(type) &&
  type !== MESSAGE.ThreadStarterMessage &&
  !(flags & FLAG.Loading) &&
  !content.endsWith(WHISPER_MARK);
