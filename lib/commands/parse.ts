import type { Agent, Agents } from "../config/agents.ts";
import type { Message } from "../contract/message.ts";
import type { Command } from "../store/records.ts";

export const wordsOf = (message: Message) => message.bareText ?? message.text;

export const findAgent = (agents: Agents, name: string): Agent | undefined =>
  [...agents.values()].find((agent) =>
    [agent.key, agent.name].some((each) => each.toLowerCase() === name.toLowerCase()),
  );

/** The agent that "pin NAME" names. */
export const agentToPin = (agents: Agents, message: Message) =>
  findAgent(agents, wordsOf(message).trim().slice(4).trim());

/** The bare word that a message consists of, if it is one of the bot's own. */
export function commandOf(agents: Agents, message: Message): Command | undefined {
  const words = wordsOf(message).trim();
  if (message.author.isBot || message.isAutomatic || words.length > 80) return undefined;
  const word = /^(stop|help|new|mute|unmute|unpin|memories|schedules)[.!]*$/i.exec(words)?.[1]?.toLowerCase();
  if (word) return word === "unpin" && agents.size < 2 ? undefined : (word as Command);
  if (/^forget (all|\d{1,15})[.!]*$/i.test(words)) return "forget";
  if (/^unschedule (all|\d{1,15})[.!]*$/i.test(words)) return "unschedule";
  return agents.size > 1 && /^pin /i.test(words) && agentToPin(agents, message) ? "pin" : undefined;
}
