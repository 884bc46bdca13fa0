import type { Tool } from "ai";
import * as z from "zod";
import { unlessRefused } from "../contract/errors.ts";
import type { ReadPage } from "../contract/history.ts";
import { clip } from "../support/text.ts";
import type { Scope } from "./scope.ts";

const MAX_MESSAGE_CHARS = 4000;
/** Below the size at which a tool's result is cut. */
const MAX_PART_CHARS = 28_000;
/** The same whether it is private, missing or elsewhere, so that nothing is given away. */
const OUT_OF_REACH = "That cannot be read from this conversation.";

export const readInput = z.object({
  what: z.string().max(500).default("thread").describe('"thread", "channel" or a message link'),
  cursor: z.string().max(600).optional().describe("From the previous result"),
});

/** A model copies a link with the markup that the platform put around it. */
const bareLink = (pasted: string) => pasted.trim().replace(/^<([^|>]*).*/s, "$1");

const row = ({ id, author, sentAt, text, quotes, attachments, replyCount, link }: ReadPage["messages"][number]) => ({
  id,
  from: author.isMe ? "you" : (author.name ?? author.userId),
  at: new Date(sentAt).toISOString().slice(0, 16),
  text: clip([text, ...quotes.map((quote) => `> ${quote.text}`)].join("\n"), MAX_MESSAGE_CHARS),
  files: attachments.length ? attachments.map(({ name }) => name) : undefined,
  replies: replyCount || undefined,
  link: replyCount ? link : undefined,
});

export const readConversation = (scope: Scope): Tool => ({
  title: "Read the conversation",
  description: "Reads this whole thread, this channel or a linked message. Follow `cursor` for more.",
  inputSchema: readInput,
  metadata: { readOnly: true },
  async execute({ what, cursor = "0:" }: z.infer<typeof readInput>) {
    const { adapter, question, audiences, audienceOf, withholding } = scope;
    const wanted: "thread" | "channel" | { link: string } =
      what === "thread" || what === "channel" ? what : { link: bareLink(what) };
    const [target, here] = await Promise.all(
      [wanted, "thread" as const].map((each) => adapter.history?.locate?.(question, each).catch(unlessRefused)),
    );
    if (!target) return OUT_OF_REACH;
    // Whoever is in a public thread may read its channel. A private thread is not open to its channel in turn.
    const isHere = target.audienceChannelId === (here?.audienceChannelId ?? question.channelId);
    if (!isHere && !(await audiences()).includes(audienceOf(target.audienceChannelId))) return OUT_OF_REACH;

    // A platform's page may be too long for one result, so the cursor also counts into it.
    const [, skipped = "0", own = ""] = /^(\d{1,4}):(.*)$/s.exec(cursor) ?? [];
    const page = await adapter.history?.read?.(question, target, own || undefined).catch(unlessRefused);
    if (!page) return OUT_OF_REACH;
    const rows = (await withholding(target, page.messages.slice(Number(skipped)))).map(row);
    let room = MAX_PART_CHARS;
    const fitting = rows.filter((each, index) => {
      room -= JSON.stringify(each).length;
      return index === 0 || room >= 0;
    });
    const next =
      fitting.length < rows.length ? `${Number(skipped) + fitting.length}:${own}` : page.cursor && `0:${page.cursor}`;
    return { cursor: next || undefined, messages: fitting };
  },
});
