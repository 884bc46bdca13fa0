import type { Control, ConversationChanges } from "../store/records.ts";
import { joinLines } from "../support/text.ts";
import { agentToPin, wordsOf } from "../turn/decide/addressing.ts";
import { say } from "../turn/outcome.ts";
import type { Turn } from "../turn/claim.ts";

function help({ bot }: Turn): string {
  const agents = [...bot.agents.values()].map(
    ({ key, description }) => `- \`${key}\`${description ? `: ${description}` : ""}`,
  );
  return joinLines([
    `Mention ${bot.userName}, send a direct message, or reply in a thread that it follows. These words work on their own:`,
    "- `stop` ends the answer that is being written, or withdraws one that waits.",
    "- `new` starts afresh, without the conversation so far.",
    "- `memories` lists what is remembered about you here, and `forget all` deletes it.",
    "- `schedules` lists your reminders and scheduled tasks, and `unschedule NUMBER` cancels one.",
    "- `mute` leaves a thread to people, except for mentions. `unmute` undoes it.",
    agents.length > 1 &&
      "\nStart with an agent's name and a colon to ask that one. `pin NAME` keeps it, and `unpin` lets go.",
    agents.length > 1 && agents.join("\n"),
  ]);
}

const personalSchedules = () => import("../schedules/personal.ts");

function numberIn({ question }: Turn): number | undefined {
  const digits = /\d+/.exec(wordsOf(question))?.[0];
  return digits ? Number(digits) : undefined;
}

type Effect = [sentence: string | undefined, changes?: ConversationChanges];

const CONTROLS: Record<Control, (turn: Turn) => Effect | Promise<Effect>> = {
  memories({ claim: { facts } }) {
    const listed = facts.map(({ id, text }) => `- \`${id}\` ${text}`);
    const footer = "\n`forget NUMBER` deletes one, and `forget all` every one.";
    return [
      facts.length
        ? joinLines(["Remembered about you here:", ...listed, footer])
        : "Nothing is remembered about you here.",
    ];
  },
  async forget(turn) {
    const id = numberIn(turn);
    const scope = { conversationId: turn.claim.conversation.id, userId: turn.question.author.userId };
    const count = await turn.bot.facts.forget(scope, id);
    return [count || id === undefined ? "Forgotten." : `Nothing is remembered about you here under ${id}.`];
  },
  schedules: async (turn) => [await (await personalSchedules()).listSchedules(turn)],
  unschedule: async (turn) => [await (await personalSchedules()).cancelSchedules(turn, numberIn(turn))],
  // A stop that found an answer under way was served by that answer's turn.
  stop({ question, claim }) {
    const own = claim.openRequests.filter(({ requester }) => requester === question.author.userId);
    if (own.length) return [undefined, { withdraws: own.map(({ id }) => id) }];
    return [question.isStopButton ? undefined : "There is nothing to stop."];
  },
  help: (turn) => [help(turn)],
  new: ({ claim }) => [
    "Starting afresh. What was said before is left out from now on.",
    { forgets: true, withdraws: claim.openRequests.flatMap(({ id, kind }) => (kind === "question" ? id : [])) },
  ],
  mute: ({ question }) =>
    question.isDM
      ? ["A direct message is always answered."]
      : ["Muted. Only mentions are answered here, until someone says `unmute`.", { muted: true }],
  unmute: () => ["Unmuted.", { muted: false }],
  unpin: () => ["Unpinned.", { pinnedAgent: "" }],
  pin({ bot, question }) {
    const agent = agentToPin(bot, question);
    return [`${agent?.name} answers here from now on.`, { pinnedAgent: agent?.key }];
  },
};

export async function obey(turn: Turn, control: Control): Promise<void> {
  const { state } = turn.journal;
  const [sentence, changes] = await CONTROLS[control](turn);
  state.changes = { ...state.changes, ...changes };
  say(turn, sentence);
}
