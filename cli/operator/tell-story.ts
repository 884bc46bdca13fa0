import type { Story, StoryTurn } from "../../lib/operate/why/story.ts";
import type { StepEnd, StoryEvent } from "../../lib/store/timeline.ts";
import { indent, oneLine } from "../terminal.ts";

type Part = string | number | false | undefined;

const listed = (parts: Part[], between = ", ") => oneLine(parts.filter(Boolean).join(between));
const moment = (at: number) => `${new Date(at).toISOString().slice(0, 19).replace("T", " ")} UTC`;
const duration = (ms: number) => (ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`);
const quoted = (text: string | undefined) => (text ? [indent(text.trim(), "  > ")] : []);

function usage({ inputTokens = 0, outputTokens = 0, cachedTokens = 0, costUsd }: StepEnd): Part[] {
  const [taken, given, cached] = [inputTokens, outputTokens, cachedTokens].map((count) => count.toLocaleString("en"));
  const tokens = `${taken} tokens in${cachedTokens ? ` (${cached} cached)` : ""}, ${given} out`;
  return [inputTokens + outputTokens > 0 && tokens, costUsd && `$${costUsd.toFixed(4)}`];
}

export const tellUsage = (used: StepEnd): string => listed(usage(used));

function tellEvent(event: StoryEvent, startedAt: number): string {
  const { kind, name, at, ms, count = 1, error, omitted } = event;
  const details = listed([
    name,
    count > 1 && `${count} times`,
    ms !== undefined && duration(ms),
    ...usage(event),
    omitted && `${omitted} more left out`,
    error && `failed: ${error}`,
  ]);
  return `  ${`+${duration(Math.max(0, at - startedAt))}`.padStart(9)}  ${kind.padEnd(8)}  ${details}`;
}

function tellTurn(turn: StoryTurn): string[] {
  const { reference, status, reason, cause, agent, startedAt, finishedAt, firstTextMs } = turn;
  const facts = listed([
    moment(startedAt),
    agent && `agent ${agent}`,
    finishedAt && `took ${duration(finishedAt - startedAt)}`,
    firstTextMs !== undefined && `first text after ${duration(firstTextMs)}`,
    ...usage(turn),
  ]);
  return [
    `\n${listed([`Turn ${reference}${cause ? ` (${cause})` : ""}`, status, reason], ": ")}`,
    `  ${facts}`,
    ...turn.events.map((event) => tellEvent(event, startedAt)),
    ...quoted(turn.answer),
    ...(turn.canResend ? [`  To send it again: threadline resend ${reference}`] : []),
    ...(turn.canRerun ? [`  To run it again: threadline resend ${reference} --rerun`] : []),
  ];
}

function tellMessage({ adapter, id, channelId, author, isDM, sentAt, text }: NonNullable<Story["message"]>): string[] {
  const person = author && `${adapter}:${author.userId}`;
  const facts = listed([
    `Message ${id} on ${adapter}`,
    `in ${isDM ? "the DM" : "channel"} ${channelId}`,
    person && `from ${author.name ? `${author.name} (${person})` : person}`,
    sentAt && moment(sentAt),
  ]);
  return [`\n${facts}`, ...quoted(text)];
}

export const tellStory = ({ outcome, summary, message, turns }: Story): string =>
  [
    `${outcome.toUpperCase()}  ${oneLine(summary)}`,
    ...(message ? tellMessage(message) : []),
    ...turns.flatMap(tellTurn),
  ].join("\n");
