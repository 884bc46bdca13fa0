import { unlessRefused } from "../../lib/contract/errors.ts";
import type { Message } from "../../lib/contract/message.ts";
import type { Found, Search, Shown } from "../../lib/contract/page.ts";
import { markIn, withoutMark } from "../../lib/support/mark.ts";
import { type DiscordApi, getOriginal } from "./api.ts";
import { type DiscordMessage, discordMessage, WITH_WORDS } from "./content.ts";
import type { Normaliser } from "./normalise.ts";
import { answersByWebhook, type DiscordPlace, fillsOriginal, markOf, SPENT } from "./place.ts";
import { CHANNEL, FLAG, MESSAGE } from "./protocol.ts";
import { asSeen, isPublicWords, listMessages, PAGE_SIZE, type Reader } from "./read.ts";

const MAX_PAGES = 20;

function toShown({ id, content, embeds, attachments: [file] }: DiscordMessage): Shown {
  if (file) return { id, fileName: file.description ?? file.filename };
  // The summary of a card or a panel is not kept by Discord.
  return { id, text: (embeds.length === 0 && withoutMark(content)) || undefined };
}

async function after(api: DiscordApi, channel: string, id: string): Promise<DiscordMessage[]> {
  const found: DiscordMessage[] = [];
  for (let pages = 0; found.length === pages * PAGE_SIZE && pages < MAX_PAGES; pages++) {
    found.push(...(await listMessages(api, channel, { limit: PAGE_SIZE, after: found.at(-1)?.id ?? id })));
  }
  return found;
}

export async function find(api: DiscordApi, botId: string, place: DiscordPlace, search: Search): Promise<Found[]> {
  const { channel, interaction, click, replyTo, questionId } = place;
  const hasToken = answersByWebhook(place);
  const original = fillsOriginal(place) ? [discordMessage.parse(await getOriginal(api, place))] : [];
  // A command's first message is as old as the command, and may lie before the previous answer.
  const since = interaction && place.secret === SPENT ? interaction : search.after;
  // An app that a person installed for themselves cannot read the channel.
  const listed = (await after(api, channel, since).catch(hasToken ? unlessRefused : undefined)) ?? [];
  const isMarked = ({ content }: DiscordMessage) => markIn(content) === markOf(place, search.reference);
  // An earlier release wrote no mark outside commands.
  const mayLackMark = search.unrecordedUntil && !interaction && !listed.some(isMarked);
  function judge(message: DiscordMessage): Found[] {
    const { id, interaction_metadata: command, message_reference: reply, content } = message;
    const shown = toShown(message);
    if (command) return command.id === (interaction ?? click) && id !== questionId ? [shown] : [];
    if (search.knownIds?.includes(id) || isMarked(message)) return [shown];
    const mayBeOwn = mayLackMark && !markIn(content) && reply?.message_id === replyTo;
    return mayBeOwn && shown.text ? [{ id, unprovenText: shown.text }] : [];
  }
  const others = listed.filter(
    (message) => message.author.id === botId && isPublicWords(message) && message.id !== original[0]?.id,
  );
  // The "thinking" sign is no message yet: the first write replaces it, whether with a page or a file.
  return [...original.filter(({ flags = 0 }) => !(flags & FLAG.Loading)).map(toShown), ...others.flatMap(judge)];
}

export async function earlier(reader: Reader, { workspaceId, channelId, id }: Message, limit: number) {
  const { api } = reader;
  const wanted = Math.min(limit, PAGE_SIZE);
  const [[first], latest] = await Promise.all([
    listMessages(api, channelId, { limit: 1, after: "0" }),
    listMessages(api, channelId, { limit: Math.min(wanted + 1, PAGE_SIZE), before: id }),
  ]);
  const hasGap = latest.length > 0 && latest[0]?.id !== first?.id;
  const rest = latest.filter((message) => message.id !== first?.id).slice(-wanted);
  // A thread opens with an empty message that points at the one it was started from.
  const root = first?.type === MESSAGE.ThreadStarterMessage ? first.referenced_message : first;
  const all = root && root.id !== id ? [root, ...rest] : rest;
  const messages = all.filter(({ type }) => WITH_WORDS.includes(type));
  return { messages: await asSeen(reader, messages, workspaceId), hasGap };
}

export async function later(api: DiscordApi, normalise: Normaliser, question: Message<DiscordPlace>) {
  const { place, id, inThread, workspaceId } = question;
  if (place.replyTo || place.isPrivate || (place.interaction && !inThread)) return [];
  // The mention's own thread may not exist yet, in which case nobody has written in it.
  const found = (await after(api, place.starter ?? place.channel, id).catch(unlessRefused)) ?? [];
  const events = found.map((message) => ({ ...message, guild_id: workspaceId, channel_type: CHANNEL.PublicThread }));
  return (await Promise.all(events.map(normalise))).filter((message) => message !== undefined);
}
