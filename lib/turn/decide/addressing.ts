import { RUN_VERSION } from "../../agent/stored-run.ts";
import { findAgent, wordsOf } from "../../commands/parse.ts";
import { type Agent, type Agents, defaultOf } from "../../config/agents.ts";
import type { Settings } from "../../config/settings.ts";
import type { Claim } from "../../store/records.ts";
import type { Run } from "../../store/run.ts";
import { clip } from "../../support/text.ts";
import type { Turn } from "../claim.ts";

/** The agent that the turn's messages call by name. */
export function namedAgent(agents: Agents, claim: Claim): Agent | undefined {
  const names = claim.messages.map((message) => /^@([\w-]{1,40})|^([^:\n]{1,40}):/.exec(wordsOf(message).trim()));
  return names.flatMap((match) => findAgent(agents, (match?.[1] ?? match?.[2] ?? "").trim()) ?? []).at(-1);
}

/** By name, then by pin, then by channel, and otherwise the first. */
function pickAgent(agents: Agents, { claim, question, journal }: Turn): Agent {
  if (agents.size === 1) return defaultOf(agents);
  const { pinnedAgent, channelId } = claim.conversation;
  const pinned = agents.get(journal.state.changes?.pinnedAgent ?? pinnedAgent ?? "");
  const here = [...agents.values()].find(({ channels }) =>
    channels?.some((id) => [channelId, question.channelId].includes(id)),
  );
  return (
    agents.get(question.given?.agent ?? "") ??
    namedAgent(agents, claim) ??
    pinned ??
    agents.get(claim.settings?.channel?.agent ?? "") ??
    here ??
    agents.get(claim.settings?.bot?.agent ?? "") ??
    defaultOf(agents)
  );
}

/** Whether the turn's messages get an answer, may get one, or are only kept as context. */
export function mannerOf(threadReplies: Settings["threadReplies"], { conversation, messages }: Claim) {
  if (messages.some(({ kind }) => kind !== "subscribed")) return "answer";
  if (conversation.muted || threadReplies === "mentions") return "listen";
  const { speaker, isCrowded } = conversation;
  const hasCompany = isCrowded || (speaker !== null && speaker !== messages[0].author.userId);
  if (threadReplies === "all" || !hasCompany) return "answer";
  return messages.every(({ isForOthers }) => isForOthers) ? "listen" : "may-answer";
}

const MAX_TRACED_QUESTION_CHARS = 2000;

/** A run for the turn's messages, whose words are `text`. */
export function newRun(agents: Agents, turn: Turn, text: string): Run {
  const { claim, question } = turn;
  return {
    version: RUN_VERSION,
    id: claim.turn.reference,
    agent: pickAgent(agents, turn).key,
    model: question.given?.model ?? claim.settings?.channel?.model ?? claim.settings?.bot?.model,
    requester: turn.people.named(question.author),
    asked: { id: claim.messages.at(-1)?.id ?? question.id, text: clip(text, MAX_TRACED_QUESTION_CHARS) },
    payer: question.standing?.payer,
    steps: [],
    usage: { inputTokens: 0, outputTokens: 0, lastInputTokens: 0 },
  };
}
