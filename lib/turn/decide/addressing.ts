import type { Agent, Bot } from "../../config/bot.ts";
import type { Message } from "../../contract/message.ts";
import type { Control } from "../../store/records.ts";
import type { Turn } from "../claim.ts";

export const wordsOf = (message: Message) => message.bareText ?? message.text;

const findAgent = ({ agents }: Bot, name: string): Agent | undefined =>
  [...agents.values()].find((agent) =>
    [agent.key, agent.name].some((each) => each.toLowerCase() === name.toLowerCase()),
  );

/** The agent that "pin NAME" names. */
export const agentToPin = (bot: Bot, message: Message) => findAgent(bot, wordsOf(message).trim().slice(4).trim());

/** The bare word that a message consists of, if it is one of the bot's own. */
export function controlOf(bot: Bot, message: Message): Control | undefined {
  const words = wordsOf(message).trim();
  if (message.author.isBot || message.isAutomatic || words.length > 80) return undefined;
  const word = /^(stop|help|new|mute|unmute|unpin|memories|schedules)[.!]*$/i.exec(words)?.[1]?.toLowerCase();
  if (word) return word === "unpin" && bot.agents.size < 2 ? undefined : (word as Control);
  if (/^forget (all|\d{1,15})[.!]*$/i.test(words)) return "forget";
  if (/^unschedule (all|\d{1,15})[.!]*$/i.test(words)) return "unschedule";
  return bot.agents.size > 1 && /^pin /i.test(words) && agentToPin(bot, message) ? "pin" : undefined;
}

/** The agent that the turn's messages call by name. */
export function namedAgent({ bot, claim }: Turn): Agent | undefined {
  const names = claim.messages.map((message) => /^@([\w-]{1,40})|^([^:\n]{1,40}):/.exec(wordsOf(message).trim()));
  return names.flatMap((match) => findAgent(bot, (match?.[1] ?? match?.[2] ?? "").trim()) ?? []).at(-1);
}

/** By name, then by pin, then by channel, and otherwise the first. */
export function pickAgent(turn: Turn): Agent {
  const { bot, claim, question, journal } = turn;
  if (bot.agents.size === 1) return bot.defaultAgent;
  const { pinnedAgent, channelId } = claim.conversation;
  const pinned = bot.agents.get(journal.state.changes?.pinnedAgent ?? pinnedAgent ?? "");
  const here = [...bot.agents.values()].find(({ channels }) =>
    channels?.some((id) => [channelId, question.channelId].includes(id)),
  );
  return bot.agents.get(question.given?.agent ?? "") ?? namedAgent(turn) ?? pinned ?? here ?? bot.defaultAgent;
}
