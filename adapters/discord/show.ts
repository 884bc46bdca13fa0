import { codeOf, troubleOf, unlessRefused } from "../../lib/contract/errors.ts";
import type { Upload } from "../../lib/contract/files.ts";
import type { Message } from "../../lib/contract/message.ts";
import type { Page, Shown, Stamp } from "../../lib/contract/page.ts";
import { withMark } from "../../lib/support/mark.ts";
import { clip } from "../../lib/support/text.ts";
import { type DiscordApi, followUp, ORIGINAL, viaWebhook } from "./api.ts";
import { type Body, fileBody, type NewMessage, pageBody } from "./body.ts";
import { answersByWebhook, type DiscordPlace, markOf } from "./place.ts";
import { CODES } from "./protocol.ts";

const THREAD_NAME_CHARS = 80;
/** Starting threads has a slow limit of its own. Past this wait, a reply in the channel serves people better. */
const THREAD_WAIT_MS = 10_000;

function threadName({ text, quotes }: Message): string {
  // An alert often has all its words in an embed.
  const words = text || (quotes.find(({ kind }) => kind === "embed")?.text ?? "");
  const title = words.replace(/<[@#][!&]?\d+>/g, "").replace(/\s+/g, " ");
  return clip(title.trim(), THREAD_NAME_CHARS) || "New conversation";
}

export async function openThread(api: DiscordApi, place: DiscordPlace, question: Message): Promise<DiscordPlace> {
  const { channel, starter } = place;
  if (!starter) return place;
  try {
    const name = threadName(question);
    await api("POST /channels/:channel/messages/:message/threads", { channel, message: starter }, { name });
  } catch (error) {
    const trouble = troubleOf(error);
    const isBrief = trouble.kind === "limited" && trouble.retryAfterMs < THREAD_WAIT_MS;
    if (trouble.kind === "uncertain" || isBrief) throw error;
    // A rate limit hides whether an earlier attempt has started the thread, and written in it.
    const isThere =
      trouble.kind === "limited"
        ? await api("GET /channels/:channel", { channel: starter }).catch(unlessRefused)
        : codeOf(error) === CODES.ThreadAlreadyCreatedForMessage;
    if (!isThere) return { channel, replyTo: starter, isMakeshift: true };
  }
  return { channel: starter };
}

/** An edit keeps the fields that it leaves out. */
const CLEARED: Body = { embeds: [], components: [] };

const wordsOf = ({ content, embeds = [] }: Body) =>
  JSON.stringify([content, ...embeds.map(({ title, description, footer }) => [title, description, footer?.text])]);

/** A command's token opens only its own messages, and not a panel from before it. */
const tokenOpens = (place: DiscordPlace, id: string) =>
  answersByWebhook(place) && (id === ORIGINAL || BigInt(id) >= BigInt(place.interaction ?? 0));

const edit = (api: DiscordApi, place: DiscordPlace, message: string, body: Body | FormData) =>
  tokenOpens(place, message)
    ? viaWebhook(place, message, (ids) => api("PATCH /webhooks/:application/:token/messages/:message", ids, body))
    : api("PATCH /channels/:channel/messages/:message", { channel: place.channel, message }, body);

export const remove = (api: DiscordApi, place: DiscordPlace, message: string) =>
  tokenOpens(place, message)
    ? viaWebhook(place, message, (ids) => api("DELETE /webhooks/:application/:token/messages/:message", ids))
    : api("DELETE /channels/:channel/messages/:message", { channel: place.channel, message });

export async function dismiss(api: DiscordApi, place: DiscordPlace): Promise<void> {
  if (answersByWebhook(place)) await remove(api, place, ORIGINAL);
}

/** A command's first message takes the place of its "thinking" sign. */
function create(api: DiscordApi, place: DiscordPlace, stamp: Stamp, bodyWith: (more: NewMessage) => Body | FormData) {
  if (answersByWebhook(place))
    return stamp.isFirst ? edit(api, place, ORIGINAL, bodyWith({})) : followUp(api, place, bodyWith({}));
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
  if (page.ping && stamp.isFirst) await dismiss(api, place);
  const isFirst = stamp.isFirst && !page.ping;
  const posted = await create(api, place, { ...stamp, isFirst }, (more) => ({ ...body, ...more }));
  // A repeated nonce returns the earlier message, which may hold earlier words.
  return { id: posted.id, text: wordsOf(posted) === wordsOf(body) ? page.text : undefined };
}

export async function upload(api: DiscordApi, place: DiscordPlace, file: Upload, stamp: Stamp): Promise<Shown> {
  const content = markOf(place, stamp.reference);
  const { id } = await create(api, place, stamp, (more) => fileBody(file, { ...more, content }));
  return { id, fileName: file.name };
}
