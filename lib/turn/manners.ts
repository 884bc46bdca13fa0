import type { Turn } from "./claim.ts";

/** Whether the turn's messages get an answer, may get one, or are only kept as context. */
export function manners({ bot, claim, question }: Turn): "answer" | "may-answer" | "listen" {
  const { conversation, messages } = claim;
  const { threadReplies = "auto" } = bot.options.channels;
  if (messages.some(({ kind }) => kind !== "subscribed")) return "answer";
  if (conversation.muted || threadReplies === "mentions") return "listen";
  const { speaker, isCrowded } = conversation;
  const hasCompany = isCrowded || (speaker !== null && speaker !== question.author.userId);
  if (threadReplies === "all" || !hasCompany) return "answer";
  return messages.every(({ isForOthers }) => isForOthers) ? "listen" : "may-answer";
}
