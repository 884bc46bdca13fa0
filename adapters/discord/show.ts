import { codeOf, isLasting, troubleOf, unlessRefused } from "../../lib/contract/errors.ts";
import type { Upload } from "../../lib/contract/files.ts";
import type { Message } from "../../lib/contract/message.ts";
import type { Page, Shown, Stamp } from "../../lib/contract/page.ts";
import { withMark } from "../../lib/support/mark.ts";
import { clip } from "../../lib/support/text.ts";
import { type DiscordApi, editOriginal, followUp, ORIGINAL, viaWebhook } from "./api.ts";
import { type Body, fileBody, type NewMessage, NO_PINGS, pageBody } from "./body.ts";
import type { Directory } from "./directory.ts";
import { NAMED_MARKUP } from "./names.ts";
import { answersByWebhook, type DiscordPlace, fillsOriginal, markOf, needsWebhook } from "./place.ts";
import { CODES, FLAG } from "./protocol.ts";

const MAX_QUESTION_CHARS = 4096;
const MAX_FOOTER_CHARS = 1000;
const THREAD_NAME_CHARS = 80;
/** Starting threads has a slow limit of its own. Past this wait, a reply in the channel serves people better. */
const THREAD_WAIT_MS = 10_000;

function threadName({ text, quotes, proactive }: Message): string {
  // An alert often has all its words in an embed.
  const words = proactive?.title || text || (quotes.find(({ kind }) => kind === "embed")?.text ?? "");
  const title = words.replace(NAMED_MARKUP, "$2").replace(/\s+/g, " ");
  return clip(title.trim(), THREAD_NAME_CHARS) || "New conversation";
}

async function openThread(api: DiscordApi, place: DiscordPlace, question: Message): Promise<DiscordPlace> {
  const { channel, starter } = place;
  if (!starter) return place;
  try {
    const name = threadName(question);
    await api("POST /channels/:channel/messages/:message/threads", { channel, message: starter }, { name });
  } catch (error) {
    const trouble = troubleOf(error);
    const isBrief = trouble.kind === "limited" && trouble.retryAfterMs < THREAD_WAIT_MS;
    if (trouble.kind === "uncertain" || isBrief) throw error;
    // Any other refusal, as for a deleted question, hides whether an earlier attempt has written in the thread.
    const isThere =
      codeOf(error) === CODES.ThreadAlreadyCreatedForMessage ||
      (await api("GET /channels/:channel", { channel: starter }).catch(unlessRefused));
    if (!isThere) return { channel, replyTo: starter, isMakeshift: true };
  }
  return { channel: starter };
}

/** Turns a command's "thinking" sign into its question. It is not done sooner, or anyone could have the bot repeat them. */
async function showQuestion(api: DiscordApi, place: DiscordPlace, { author, text, attachments }: Message) {
  const files = clip(attachments.map(({ name }) => name).join(", "), MAX_FOOTER_CHARS);
  const embed = {
    author: { name: author.name ?? author.userId },
    description: clip(text.replace(NAMED_MARKUP, "$1"), MAX_QUESTION_CHARS) || undefined,
    footer: files ? { text: files } : undefined,
  };
  try {
    const { id } = await editOriginal(api, place, {
      content: "",
      embeds: [embed],
      flags: 0,
      allowed_mentions: NO_PINGS,
    });
    return { ...place, questionId: id };
  } catch (error) {
    if (!isLasting(error) || troubleOf(error).kind === "moved") throw error;
    return { ...place, isMakeshift: true };
  }
}

export const open = (api: DiscordApi, place: DiscordPlace, question: Message): Promise<DiscordPlace> =>
  place.hidesQuestion && place.secret ? showQuestion(api, place, question) : openThread(api, place, question);

/** Once its token is gone, what only that could show goes to its sender's DM. */
export async function reachable(directory: Directory, place: DiscordPlace): Promise<DiscordPlace> {
  const { secret, sender, interaction } = place;
  if (secret || !needsWebhook(place) || !sender) return place;
  return { channel: await directory.dmWith(sender), interaction };
}

/** An edit keeps the fields that it leaves out. */
const CLEARED: Body = { embeds: [], components: [] };

const wordsOf = ({ content, embeds = [] }: Body) =>
  JSON.stringify([content, ...embeds.map(({ title, description, footer }) => [title, description, footer?.text])]);

/** How an interaction's token names a message. It opens only its own and the clicked one, not a panel from before it. */
function webhookIdOf(place: DiscordPlace, id: string): string | undefined {
  if (!answersByWebhook(place)) return undefined;
  if (id === ORIGINAL || (place.click && id === place.replyTo)) return ORIGINAL;
  return BigInt(id) >= BigInt(place.interaction ?? place.click ?? 0) ? id : undefined;
}

function edit(api: DiscordApi, place: DiscordPlace, message: string, body: Body | FormData) {
  const id = webhookIdOf(place, message);
  return id
    ? viaWebhook(place, id, (ids) => api("PATCH /webhooks/:application/:token/messages/:message", ids, body))
    : api("PATCH /channels/:channel/messages/:message", { channel: place.channel, message }, body);
}

export function remove(api: DiscordApi, place: DiscordPlace, message: string) {
  const id = webhookIdOf(place, message);
  return id
    ? viaWebhook(place, id, (ids) => api("DELETE /webhooks/:application/:token/messages/:message", ids))
    : api("DELETE /channels/:channel/messages/:message", { channel: place.channel, message });
}

export async function dismiss(api: DiscordApi, place: DiscordPlace): Promise<void> {
  if (place.interaction && place.secret) await remove(api, place, ORIGINAL);
}

function create(api: DiscordApi, place: DiscordPlace, stamp: Stamp, bodyWith: (more: NewMessage) => Body | FormData) {
  if (stamp.isFirst && fillsOriginal(place)) return editOriginal(api, place, bodyWith({}));
  if (answersByWebhook(place)) return followUp(api, place, bodyWith(place.isPrivate ? { flags: FLAG.Ephemeral } : {}));
  const reference = place.replyTo ? { message_id: place.replyTo, fail_if_not_exists: false } : undefined;
  const body = bodyWith({ message_reference: reference, nonce: stamp.nonce, enforce_nonce: true });
  return api("POST /channels/:channel/messages", { channel: place.channel }, body);
}

export async function show(api: DiscordApi, place: DiscordPlace, page: Page, shown: Shown | undefined, stamp: Stamp) {
  const unmarked = await pageBody(page);
  const mark = stamp.isRecorded ? "" : markOf(place, stamp.reference);
  const body = { ...unmarked, content: withMark(unmarked.content, mark) };
  if (shown) return { id: (await edit(api, place, shown.id, { ...CLEARED, ...body })).id, text: page.text };
  // Replacing the "thinking" sign is an edit, and an edit notifies nobody.
  if (page.ping && stamp.isFirst && fillsOriginal(place)) await dismiss(api, place);
  const isFirst = stamp.isFirst && !page.ping;
  const posted = await create(api, place, { ...stamp, isFirst }, (more) => ({
    ...body,
    ...more,
    flags: (body.flags ?? 0) | (more.flags ?? 0),
  }));
  // A repeated nonce returns the earlier message, which may hold earlier words.
  return { id: posted.id, text: wordsOf(posted) === wordsOf(body) ? page.text : undefined };
}

export async function upload(api: DiscordApi, place: DiscordPlace, file: Upload, stamp: Stamp): Promise<Shown> {
  const content = markOf(place, stamp.reference);
  const { id } = await create(api, place, stamp, (more) => fileBody(file, { ...more, content }));
  return { id, fileName: file.name };
}
