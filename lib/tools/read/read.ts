import { unlessRefused } from "../../contract/errors.ts";
import type { Listed, Readable } from "../../contract/history.ts";
import { clip } from "../../support/text.ts";
import type { Scope } from "../scope.ts";
import type { ReadInput } from "./input.ts";
import { rangeOf, TIME_FORMS } from "./range.ts";
import { targetOf } from "./target.ts";

const MAX_MESSAGE_CHARS = 4000;
/** Below the size at which a tool's result is cut. */
const MAX_PART_CHARS = 28_000;
/** So that one long thread does not crowd out its channel. */
const MAX_THREAD_CHARS = 12_000;
/** Each costs a request, of about 50 that Slack allows in a minute. */
const MAX_THREADS = 40;
const THREADS_AT_ONCE = 5;
/** The same whether it is private, missing or elsewhere, so that nothing is given away. */
const OUT_OF_REACH = "That cannot be read from this conversation.";

interface Reading {
  scope: Scope;
  clock: Intl.DateTimeFormat;
}

const rowOf = ({ clock }: Reading, { id, author, sentAt, text, quotes, attachments }: Listed) => ({
  id,
  from: author.isMe ? "you" : (author.name ?? author.userId),
  at: clock.format(sentAt),
  text: clip([text, ...quotes.map((quote) => `> ${quote.text}`)].join("\n"), MAX_MESSAGE_CHARS),
  files: attachments.length ? attachments.map(({ name }) => name) : undefined,
});

const sizeOf = (row: object) => JSON.stringify(row).length + 1;

/** The first rows that fit, and at least one. */
function fitting<Row extends object>(rows: Row[], maxChars: number): Row[] {
  let room = maxChars;
  return rows.filter((row, index) => {
    room -= sizeOf(row);
    return index === 0 || room >= 0;
  });
}

const isWithin = ({ since = 0, until = Infinity }: Readable, { sentAt }: Listed) => sentAt >= since && sentAt < until;

const pageOf = ({ scope }: Reading, target: Readable, cursor?: string) =>
  scope.adapter.history?.read?.(scope.question, target, cursor || undefined);

/** A thread, or the messages around a link. A page may be too long for one result, so the cursor also counts into it. */
async function onwards(reading: Reading, target: Readable, skipped: number, cursor: string) {
  const page = await pageOf(reading, target, cursor)?.catch(unlessRefused);
  if (!page) return undefined;
  const wanted = page.messages
    .slice(skipped)
    .filter((each) => isWithin(target, each) || each.id === target.threadId || each.id === target.messageId);
  const messages = await reading.scope.withholding(target, wanted);
  const rows = fitting(
    messages.map((each) => ({
      ...rowOf(reading, each),
      link: each.threadId && each.link,
      more_replies: each.threadId ? true : undefined,
    })),
    MAX_PART_CHARS,
  );
  const next = messages[rows.length];
  const rest = next && `${page.messages.findIndex(({ id }) => id === next.id)}:${cursor}`;
  return { cursor: rest ?? (page.cursor && `0:${page.cursor}`), messages: rows };
}

/** A channel's message with the replies under it. Nothing, if neither is in the range. */
async function withReplies(reading: Reading, channel: Readable, first: Listed) {
  const { threadId, link } = first;
  if (!threadId) return rowOf(reading, first);
  const target = { ...channel, threadId };
  // One thread that cannot be read now is marked, and does not cost the others.
  const page = await pageOf(reading, target)?.catch(() => undefined);
  const wanted = (page?.messages ?? []).filter((each) => each.id === first.id || isWithin(target, each));
  const thread = await reading.scope.withholding(target, wanted);
  const replies = thread.filter(({ id }) => id !== first.id).map((each) => rowOf(reading, each));
  const shown = fitting(replies, MAX_THREAD_CHARS);
  const hasMore = !page || Boolean(page.cursor) || shown.length < replies.length;
  if (!replies.length && !hasMore && !isWithin(channel, first)) return undefined;
  return {
    // A listing of threads has only their titles.
    ...rowOf(reading, thread.find(({ id }) => id === first.id) ?? first),
    link,
    replies: shown.length ? shown : undefined,
    more_replies: hasMore || undefined,
  };
}

/** A channel's latest messages before the cursor, with their threads. */
async function backwards(reading: Reading, target: Readable, cursor: string) {
  const page = await pageOf(reading, target, cursor)?.catch(unlessRefused);
  if (!page) return undefined;
  const wanted = page.messages.filter((each) => each.threadId || isWithin(target, each));
  const waiting = await reading.scope.withholding(target, wanted);
  const rows: object[] = [];
  let [room, threads, last] = [MAX_PART_CHARS, 0, cursor];
  const part = (next: string | undefined) => ({ cursor: next && `0:${next}`, messages: rows.toReversed() });

  while (waiting.length) {
    if (threads >= MAX_THREADS) return part(last);
    const withThreads = waiting.flatMap((each, index) => (each.threadId ? index : []));
    const batch = waiting.splice(withThreads.at(-THREADS_AT_ONCE) ?? 0).toReversed();
    threads += THREADS_AT_ONCE;
    const read = await Promise.all(
      batch.map(async (each) => [each.id, await withReplies(reading, target, each)] as const),
    );
    for (const [id, row] of read) {
      room -= row ? sizeOf(row) : 0;
      if (room < 0 && rows.length) return part(last);
      if (row) rows.push(row);
      last = id;
    }
  }
  return part(page.cursor);
}

export async function read(input: ReadInput, scope: Scope) {
  const [{ target: found, namesakes }, timeZone] = await Promise.all([targetOf(input.what, scope), scope.timeZone()]);
  const range = rangeOf(input, timeZone, Date.now());
  if (!range) return TIME_FORMS;
  if (namesakes) return `Several channels have that name. Give one of these: ${namesakes.join(", ")}`;
  if (!found) return OUT_OF_REACH;

  const target = { ...found, ...range };
  // Swedish writes a moment as ISO does.
  const reading = {
    scope,
    clock: new Intl.DateTimeFormat("sv-SE", { timeZone, dateStyle: "short", timeStyle: "short" }),
  };
  const [, skipped = "0", cursor = ""] = /^(\d{1,4}):(.{0,600})$/s.exec(input.cursor ?? "") ?? [];
  const part = await (target.threadId || target.messageId
    ? onwards(reading, target, Number(skipped), cursor)
    : backwards(reading, target, cursor));
  if (!part) return OUT_OF_REACH;
  const [since, until] = [range.since, range.until].map((ms) => ms && reading.clock.format(ms));
  return { timeZone, since, until, ...part };
}
