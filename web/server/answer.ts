import type { Entry } from "../protocol.ts";
import type { InChannel } from "./route.ts";
import { watch } from "./watch.ts";

export type Reply = Extract<Entry, { kind: "reply" }>;

const TOLD_BEFORE = "You are still over a limit. An earlier notice in the channel says when to try again.";

/** What some messages or clicks have been answered with so far. */
export interface Answer {
  /** With its live text. */
  reply: Reply | undefined;
  notices: Entry[];
  isOver: boolean;
  /** Why a limit or a pause kept it from being answered, or why its reader gets no more of it. */
  refusal?: string | undefined;
}

/** Gives the answer each time it changes. If it ends before `isOver`, the turn goes on unwatched. */
export async function* followAnswer(call: InChannel, causes: string[], signal: AbortSignal) {
  // A handler may post more after the agent's reply.
  const endsWithReply = causes.length === 1 && !call.site.bot.hasHandlers;
  const entries = new Map<string, Entry>();
  for await (const event of watch(call, { causes }, signal)) {
    if (event.type === "entry") entries.set(event.entry.id, event.entry);
    if (event.type === "removed") entries.delete(event.id);
    const all = [...entries.values()];
    let reply = all.findLast((entry) => entry.kind === "reply");
    if (event.type === "live") {
      if (reply?.id !== event.id || reply.revision !== event.revision) continue;
      reply = { ...reply, text: reply.text + event.text, thinking: reply.thinking + event.thinking };
    }
    const hasEnded = event.type === "state" && !event.waiting.some((id) => causes.includes(id));
    const isOver = hasEnded || (endsWithReply && reply?.status === "completed");
    // Any other event would take back live text.
    if (isOver || event.type !== "state") {
      const notices = all.filter(({ kind }) => kind === "notice");
      const refusal = hasEnded && event.isRefused ? ((notices.at(-1) ?? reply)?.text ?? TOLD_BEFORE) : undefined;
      yield { reply, notices: refusal ? [] : notices, isOver, refusal } satisfies Answer;
    }
    if (isOver) return;
  }
}
