import { closeFence } from "../support/fences.ts";
import { clip } from "../support/text.ts";

/** What people are told in place of an answer, or beside one. None of it ever holds an error's own text. */

const withReference = (sentence: string, reference: string) => `${sentence} (Reference: ${reference})`;

export const REASONS = {
  model: (name: string, reference: string) =>
    withReference(`Sorry, ${name} could not get an answer from its model. Please try again.`, reference),
  turnedAway: (name: string, reference: string) =>
    withReference(
      `Sorry, ${name} could not get an answer from its model. Whoever runs it has to look into that first.`,
      reference,
    ),
  fault: (name: string, reference: string) =>
    withReference(`Sorry, ${name} ran into a problem and could not answer. Please try again.`, reference),
  interrupted: (name: string, reference: string) =>
    withReference(`Sorry, ${name} was interrupted several times and could not finish. Please try again.`, reference),
  overloaded: (name: string, reference: string) =>
    withReference(`Sorry, ${name} has been too busy to read your files. Please try again later.`, reference),
  stale: (name: string, reference: string) =>
    withReference(`Sorry, this reached ${name} over an hour late. Please ask again if you still need it.`, reference),
  refused: (name: string, reference: string) =>
    withReference(`Sorry, ${name} wrote an answer, but it was not allowed to be posted here.`, reference),
  noAccess: (name: string, reference: string) =>
    withReference(
      `Sorry, you do not have access to ${name} where you asked. The people who run it can change that.`,
      reference,
    ),
  unchecked: (name: string, reference: string) =>
    withReference(`Sorry, ${name} could not check whether you have access. Please try again later.`, reference),
  unstored: (name: string, reference: string) =>
    withReference(`Sorry, ${name} could not save your message. Please send it again in a moment.`, reference),
};

const willAnswer = (why: string) => `This is taking longer than usual, because ${why}. There is no need to ask again.`;

export const TAKING_LONGER = {
  model: () => willAnswer("the model is busy or out of reach"),
  budget: (name: string) => willAnswer(`${name} is writing as many answers as its budget allows at once`),
  instance: (name: string) => willAnswer(`${name} is reading many files`),
  platform: (name: string) => willAnswer(`${name} cannot check yet whether you have access`),
};

export const CUT_NOTES = {
  length: "The answer stops here because it reached the model's length limit. Ask for the rest to go on.",
  "content-filter": "The model's content filter stopped this answer.",
  provider: "The model's provider ended this answer early, so it may be incomplete. Ask for the rest to go on.",
  budget: "The answer stops here because it reached a usage limit.",
  steps: "The answer stops here because it reached the limit on tool steps.",
};

export const withNotes = (text: string, notes: string[]): string =>
  notes.length ? [closeFence(text), ...notes].filter((each) => each.trim()).join("\n\n") : text;

const listed = (tools: string[]) => [...new Set(tools)].join(", ");

export const doubtNote = (tools: string[]) =>
  `It is not known whether ${listed(tools)} took effect. Please check before asking for it again.`;

export const ranNote = (tools: string[]) =>
  `Before that, ${listed(tools)} had already run. There is no need to ask for that again.`;

export const alsoRanNote = (tools: string[]) => `${listed(tools)} has already run for this.`;

export const failedNote = (tools: string[]) => `The answer ends here, and ${listed(tools)} did not succeed.`;

export const HISTORY_LEFT_OUT = "The model refused this conversation's earlier messages, so it answered without them.";

export const SWITCHED_OFF = "This bot does not take commands here.";

export const NO_AGENT_HERE = "The agent for this works only in other channels. Please ask there.";

export const STOPPED = "_Stopped._";

export const DROPPED = "What you wrote before saying stop was dropped too. Send it again if you still need it.";

/** In place of silence, where an answer is owed. */
export const NOTHING_TO_SAY = "I have nothing to say to that.";

export const BOT_LIMIT = "This exchange between bots has reached its limit. It goes on when a person writes here.";

export const REFUSALS = {
  closed: "This request is no longer open.",
  stopped: "Your click was dropped, because you said stop. The request stays open.",
  approval: "You are not one of the people who may decide this. The request stays open.",
  question: "This question is for the person who asked.",
};

/** Why a turn gave no answer, for the operator. */
export const WHY = {
  silent: "The agent chose to stay silent.",
  wordless: "It needed no reply.",
  cancelled: "It was stopped or deleted before its turn came.",
  botLimit: "Other bots had reached maxBotTurns in this conversation.",
  noReactionHandler: "It is a reaction, and there is no onReaction handler.",
  noActionHandler: "It is a click on a custom card, and there is no onAction handler.",
  muted: "The thread is muted, so only mentions are answered there.",
  mentionsOnly: 'It does not mention the bot, and threadReplies is "mentions".',
  forOthers: "It was aimed at someone else, so the bot only listened.",
  noAgentHere: "The agent that it asked for, or else every agent, lists other channels and has no `everywhere: true`.",
  handled: "A handler took it, and neither passed it on to the agent nor posted anything.",
  acknowledgement: "It only acknowledges something among people, so the model was not asked.",
  handedOff: "The agent has handed this thread to a person, so the bot is quiet there until it is mentioned.",
  leftAlone: (times: number) =>
    `The agent had nothing to say here ${times} times in a row, so the bot is quiet there until it is mentioned.`,
  model: (cause: string, reason?: string) => `The model failed (${cause})${reason ? `: ${reason}` : "."}`,
  fault: (cause: string) =>
    `A handler, a resolver or the bot itself threw (${cause}). The log has the error, under the turn's reference.`,
  interrupted: () => "Several attempts in a row ended without progress. Look for crashes or time limits in the log.",
  unavailable: "The model turned other turns away, or asked for a wait, for longer than MAX_WAIT_MS allows.",
  overloaded: () => "Other turns' files left no room for an hour. Raise MAX_FILE_MB, or run more instances.",
  stale: () => "The message was over an hour old before its first attempt.",
  fatal: (attempts: number) => `The process ended during each of ${attempts} attempts, even those at giving a reason.`,
  noAdapter: (adapter: string) => `The adapter "${adapter}" has not been configured for 24 hours.`,
  closed: "Its request was no longer open.",
  clickRefused: (sentence: string) => `The click was turned down: ${sentence}`,
};

// The rest is for the model.

/** Stands in the history for an answer that is only files. */
export const sentNote = (names: string[]) => `[I sent ${names.join(", ")}.]`;

/** Stands in the history for a hand-off that the agent has added nothing to. */
export const HANDED_OFF = "[I called a person into this conversation.]";

/** Stands in the history for an answer that waits, so that later turns neither repeat its calls nor claim they ran. */
export const waitingNote = (requests: [kind: string, tool: string, input: unknown][]) =>
  requests
    .map(([kind, tool, input]) => {
      const what = clip(JSON.stringify(input), 500);
      if (kind === "job")
        return `I have started ${tool} with ${what}. It is running, and I will report here when its result comes.`;
      return kind === "approval"
        ? `I have asked for approval to run ${tool} with ${what}. Only the buttons on that card can give it.`
        : `I have asked: ${what}`;
    })
    .join("\n");
