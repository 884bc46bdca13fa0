import { RUN_VERSION } from "../../agent/stored-run.ts";
import { findAgent, wordsOf } from "../../commands/parse.ts";
import { type Agent, type Agents, defaultOf, worksIn } from "../../config/agents.ts";
import type { Claim } from "../../store/records.ts";
import type { Run } from "../../store/run.ts";
import { clip } from "../../support/text.ts";
import type { Turn } from "../claim.ts";

const channelsOf = ({ conversation: { channelId, parentId }, messages }: Claim): string[] => [
  channelId,
  messages[0].channelId,
  ...(parentId ? [parentId] : []),
];

/** The agents that work where the turn is. */
export const agentsHere = (agents: Agents, claim: Claim): Agents =>
  new Map([...agents].filter(([, agent]) => worksIn(agent, channelsOf(claim))));

/** The agent that the turn's messages call by name. */
export function namedAgent(agents: Agents, claim: Claim): Agent | undefined {
  const here = agentsHere(agents, claim);
  const names = claim.messages.map((message) => /^@([\w-]{1,40})|^([^:\n]{1,40}):/.exec(wordsOf(message).trim()));
  return names.flatMap((match) => findAgent(here, (match?.[1] ?? match?.[2] ?? "").trim()) ?? []).at(-1);
}

/** Of those that work here: by name, then by pin, then by channel, and otherwise the first. */
export function pickAgent(all: Agents, { claim, question, journal }: Turn): Agent | undefined {
  const agents = agentsHere(all, claim);
  const given = question.given?.agent ?? "";
  // No other stands in for one that was asked for by its key. The operator may send any agent anywhere.
  if (all.has(given)) return (question.proactive && question.author.isBot ? all : agents).get(given);
  const listing = [...agents.values()].find(({ channels }) => channels?.some((id) => channelsOf(claim).includes(id)));
  return (
    namedAgent(agents, claim) ??
    agents.get(journal.state.changes?.pinnedAgent ?? claim.conversation.pinnedAgent ?? "") ??
    agents.get(claim.settings?.channel?.agent ?? "") ??
    listing ??
    agents.get(claim.settings?.bot?.agent ?? "") ??
    agents.values().next().value
  );
}

const MAX_TRACED_QUESTION_CHARS = 2000;

/** A run for the turn's messages, whose words are `text`. */
export function newRun(agents: Agents, turn: Turn, text: string): Run {
  const { claim, question } = turn;
  return {
    version: RUN_VERSION,
    id: claim.turn.reference,
    agent: (pickAgent(agents, turn) ?? defaultOf(agents)).key,
    model: question.given?.model ?? claim.settings?.channel?.model ?? claim.settings?.bot?.model,
    requester: turn.people.named(question.author),
    asked: { id: claim.messages.at(-1)?.id ?? question.id, text: clip(text, MAX_TRACED_QUESTION_CHARS) },
    payer: question.standing?.payer,
    tookEffect: question.tookEffect,
    steps: [],
    usage: { inputTokens: 0, outputTokens: 0, lastInputTokens: 0 },
  };
}
