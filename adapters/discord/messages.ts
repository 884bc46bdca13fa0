import { unlessRefused } from "../../lib/contract/errors.ts";
import { looseList } from "../../lib/support/fields.ts";
import type { DiscordApi } from "./api.ts";
import { FLAG } from "./body.ts";
import { type DiscordMessage, discordMessage, THREAD_STARTER, WITH_WORDS } from "./content.ts";
import { WHISPER_MARK } from "./whisper.ts";

export const PAGE_SIZE = 100;

const listing = looseList(discordMessage);

/** Oldest first. */
export const listMessages = async (api: DiscordApi, channel: string, query: string) =>
  listing.parse(await api("GET", `/channels/${channel}/messages?${query}`)).reverse();

/** Nothing, for one that is deleted, elsewhere or closed to the bot. */
export const fetchMessage = async (api: DiscordApi, channel: string, id: string) =>
  discordMessage.safeParse(await api("GET", `/channels/${channel}/messages/${id}`).catch(unlessRefused)).data;

/** Not Discord's own notices, nor a whisper, which may hold a sign-in link that no model should see. */
export const isPublicWords = ({ type, flags = 0, content }: DiscordMessage): boolean =>
  WITH_WORDS.includes(type) && type !== THREAD_STARTER && !(flags & FLAG.loading) && !content.endsWith(WHISPER_MARK);
