import type { Agents } from "../../config/agents.ts";
import type { Settings } from "../../config/settings.ts";
import { isAddressed } from "../../contract/message.ts";
import { WHY } from "../../reply/notices.ts";
import type { Claim, ConversationChanges, Ending } from "../../store/records.ts";
import { namedAgent } from "./addressing.ts";
import { asksQuestion, isAcknowledgement, makesOffer } from "./small-talk.ts";

/** After so many in a row, the model is not asked again until the bot is mentioned. */
const MAX_SILENCES = 3;

export interface MannerParts {
  settings: Pick<Settings, "threadReplies">;
  agents: Agents;
}

/** Whether a turn's messages get an answer, may get one, or are only kept as context, and then why. */
export type Manner = "answer" | "may-answer" | { whyNot: string };

/** How sure it is that the turn's sender replies to something that the bot has asked. */
function replyToQuestion({ history, openRequests, messages }: Claim): "sure" | "likely" | "possible" | undefined {
  if (messages.every(({ isForOthers }) => isForOthers)) return undefined;
  const { userId } = messages[0].author;
  const at = history.findLastIndex(({ role }) => role === "assistant");
  const answer = history[at];
  if (!answer) return undefined;
  const asked = history.find(
    ({ role, turnId, author }) => role === "user" && turnId === answer.turnId && !author?.isBot,
  );
  const isTheirs = !asked || asked.author?.userId === userId;
  const since = history.slice(at + 1);
  if (since.some(({ author }) => author?.userId === userId)) return undefined;
  const hasCard = openRequests.some(({ kind, requester }) => kind !== "job" && requester === userId);
  if (!hasCard && !asksQuestion(answer.text))
    return isTheirs && !since.length && makesOffer(answer.text) ? "possible" : undefined;
  if (isTheirs) return since.length ? "likely" : "sure";
  return since.length ? undefined : "possible";
}

/** The rules on when the bot speaks, in the order in which they hold. */
export function mannerOf({ settings: { threadReplies }, agents }: MannerParts, claim: Claim): Manner {
  const { conversation, messages, history } = claim;
  if (messages.some(({ kind, isAutomatic }) => kind !== "subscribed" && !isAutomatic)) return "answer";
  const isNewPost = messages.some(({ isAutomatic }) => isAutomatic);
  if (!isNewPost && conversation.muted) return { whyNot: WHY.muted };
  if (!isNewPost && threadReplies === "mentions") return { whyNot: WHY.mentionsOnly };
  if (threadReplies === "all" || messages.some(isAddressed)) return "answer";
  if (agents.size > 1 && namedAgent(agents, claim)) return "answer";
  const reply = replyToQuestion(claim);
  if (reply === "sure") return "answer";

  if (!isNewPost) {
    const { speaker, isCrowded, isHandedOff, silences } = conversation;
    if (isHandedOff) return { whyNot: WHY.handedOff };
    const hasCompany = isCrowded || (speaker !== null && speaker !== messages[0].author.userId);
    // Alone, a person talks to the bot, unless it has had nothing to say to their post.
    if (!hasCompany && !silences) return "answer";
    if (messages.every(({ isForOthers }) => isForOthers)) return { whyNot: WHY.forOthers };
    if (silences >= MAX_SILENCES && reply !== "likely") return { whyNot: WHY.leftAlone(MAX_SILENCES) };
  }
  // Where no history is kept, it is not known what the bot last said.
  const mayBeReply = reply || (!isNewPost && !history.length);
  return !mayBeReply && messages.every(isAcknowledgement) ? { whyNot: WHY.acknowledgement } : "may-answer";
}

/** What a turn's end changes in how closely the bot listens to its thread. */
export function attentionAfter(
  { conversation, messages }: Claim,
  { status, reason, answer }: Ending,
): ConversationChanges {
  if (status === "refused" || messages[0].proactive) return {};
  if (messages.some(({ kind, isAutomatic, control }) => kind === "mention" && !isAutomatic && !control))
    return { silences: 0, isHandedOff: false };
  if (reason === WHY.silent) return { silences: conversation.silences + 1 };
  return answer ? { silences: 0 } : {};
}
