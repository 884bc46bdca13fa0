import type { Agents } from "../config/agents.ts";
import type { Message } from "../contract/message.ts";
import type { OwnSchedules } from "../schedules/index.ts";
import type { Facts } from "../store/facts.ts";
import type { Claim, Command, ConversationChanges, StoredMessage } from "../store/records.ts";
import { joinLines } from "../support/text.ts";
import { agentToPin, wordsOf } from "./parse.ts";

/** What a bare word may read and change. */
export interface CommandInput {
  claim: Claim;
  userName: string;
  /** Every message here is for the bot, so mentions and threads mean nothing. */
  answersAll: boolean | undefined;
  /** Those that work here. */
  agents: Agents;
  facts: Facts;
  schedules: OwnSchedules;
}

/** The reply, if it needs one, and what it changes in the conversation. */
type Effect = [sentence: string | undefined, changes?: ConversationChanges];

const NEVER_MUTED = "Every message here is answered, and that cannot be muted.";

const LISTENING: ConversationChanges = { isHandedOff: false, silences: 0 };

function help({ agents: all, userName, answersAll }: CommandInput): string {
  const agents = [...all.values()].map(
    ({ key, description }) => `- \`${key}\`${description ? `: ${description}` : ""}`,
  );
  return joinLines([
    answersAll
      ? `${userName} answers every message here. These words work on their own:`
      : `Mention ${userName}, send a direct message, or reply in a thread that it follows. These words work on their own:`,
    "- `stop` ends the answer that is being written, or withdraws one that waits.",
    "- `new` starts afresh, without the conversation so far.",
    "- `memories` lists what is remembered about you here, and `forget all` deletes it.",
    "- `schedules` lists your reminders and scheduled tasks, and `unschedule NUMBER` cancels one.",
    !answersAll && "- `mute` leaves a thread to people, except for mentions. `unmute` undoes it.",
    agents.length > 1 &&
      "\nStart with an agent's name and a colon to ask that one. `pin NAME` keeps it, and `unpin` lets go.",
    agents.length > 1 && agents.join("\n"),
  ]);
}

function numberIn(message: Message): number | undefined {
  const digits = /\d+/.exec(wordsOf(message))?.[0];
  return digits ? Number(digits) : undefined;
}

export const COMMANDS: Record<Command, (question: StoredMessage, input: CommandInput) => Effect | Promise<Effect>> = {
  memories(_, { claim: { facts } }) {
    const listed = facts.map(({ id, text }) => `- \`${id}\` ${text}`);
    const footer = "\n`forget NUMBER` deletes one, and `forget all` every one.";
    return [
      facts.length
        ? joinLines(["Remembered about you here:", ...listed, footer])
        : "Nothing is remembered about you here.",
    ];
  },
  async forget(question, { claim, facts }) {
    const id = numberIn(question);
    const count = await facts.forget({ conversationId: claim.conversation.id, userId: question.author.userId }, id);
    return [count || id === undefined ? "Forgotten." : `Nothing is remembered about you here under ${id}.`];
  },
  schedules: async (_, { schedules }) => [await schedules.list()],
  unschedule: async (question, { schedules }) => [await schedules.cancel(numberIn(question))],
  // A stop that found an answer under way was served by that answer's turn.
  stop(question, { claim }) {
    const own = claim.openRequests.filter(
      // A bot cannot say stop, so anyone in the thread may withdraw its job.
      ({ requester, isBotsJob }) => requester === question.author.userId || isBotsJob,
    );
    if (own.length) return [undefined, { withdraws: own.map(({ id }) => id) }];
    if (question.isStopButton) return [undefined];
    return [
      claim.openRequests.length ? "Only the person who asked can stop what waits here." : "There is nothing to stop.",
    ];
  },
  help: (_, input) => [help(input)],
  new: (_, { claim }) => [
    "Starting afresh. What was said before is left out from now on.",
    {
      ...LISTENING,
      forgets: true,
      withdraws: claim.openRequests.flatMap(({ id, kind }) => (kind === "question" ? id : [])),
    },
  ],
  mute(question, { answersAll }) {
    if (answersAll) return [NEVER_MUTED];
    if (question.isDM) return ["A direct message is always answered."];
    return ["Muted. Only mentions are answered here, until someone says `unmute`.", { muted: true }];
  },
  unmute: (_, { answersAll }) => [answersAll ? NEVER_MUTED : "Unmuted.", { muted: false, ...LISTENING }],
  unpin: () => ["Unpinned.", { pinnedAgent: "" }],
  pin(question, { agents }) {
    const agent = agentToPin(agents, question);
    if (!agent) return ["That agent works only in other channels."];
    return [`${agent.name} answers here from now on.`, { pinnedAgent: agent.key }];
  },
};
