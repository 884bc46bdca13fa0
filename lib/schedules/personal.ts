import type { Author } from "../contract/message.ts";
import { clip, joinLines, wellFormed } from "../support/text.ts";
import { within } from "../support/time.ts";
import { defaultResourceId } from "../inbox/arrival.ts";
import { named } from "../turn/names.ts";
import { requesterMessage } from "../turn/run/thread.ts";
import type { Turn } from "../turn/claim.ts";
import { type Schedule, ScheduleRefusal } from "../contract/schedules.ts";
import { addressOf, addSchedule, storeOf } from "./make.ts";
import { knownZone } from "../config/schedules.ts";
import type { ScheduleToolInput } from "../tools/schedule.ts";
import { describeTiming, readWhen } from "./when.ts";

const MAX_LISTED = 200;
const LISTED_CHARS = 200;
const ZONE_WITHIN_MS = 3000;

const STOPPED: Record<string, string> = {
  undeliverable: "the bot could not post here",
  refused: "it was refused again and again",
  failed: "it failed again and again",
};

const ownerOf = (turn: Turn) => defaultResourceId(turn.channel, requesterMessage(turn));

function describe({ id, text, cron, timeZone, nextAt, stoppedFor }: Schedule, occurrences: number): string {
  const when = nextAt
    ? describeTiming({ cron, timeZone, firstAt: nextAt.getTime() }, occurrences)
    : `Stopped, as ${STOPPED[stoppedFor ?? ""] ?? "it has ended"}`;
  return `\`${id}\` ${when}: ${clip(text.replace(/\s+/g, " "), LISTED_CHARS)}`;
}

async function ownSchedules(turn: Turn) {
  const all = await storeOf(turn.bot).list({ owner: ownerOf(turn) }, MAX_LISTED);
  const { here = [], elsewhere = [] } = Object.groupBy(all, ({ audience }) =>
    audience === turn.claim.conversation.audience ? "here" : "elsewhere",
  );
  return { here: here.map(({ schedule }) => schedule), elsewhere: elsewhere.map(({ schedule }) => schedule.id) };
}

/** Of those that were made for another audience, only the numbers, so that their maker can still cancel them. */
export async function listSchedules(turn: Turn): Promise<string> {
  const { here, elsewhere } = await ownSchedules(turn);
  return joinLines([
    here.length ? "Your schedules here:" : "You have no schedules here.",
    ...here.map((schedule) => `- ${describe(schedule, 1)}`),
    elsewhere.length > 0 && `\nIn other places you have ${elsewhere.map((id) => `\`${id}\``).join(", ")}.`,
    here.length + elsewhere.length > 0 && "\n`unschedule NUMBER` cancels one, and `unschedule all` every one here.",
  ]);
}

/** Without an id, all of theirs here. */
export async function cancelSchedules(turn: Turn, id?: number): Promise<string> {
  const ids = id === undefined ? (await ownSchedules(turn)).here.map((schedule) => schedule.id) : [id];
  const cancelled = await Promise.all(ids.map((each) => storeOf(turn.bot).cancel(each, ownerOf(turn))));
  if (cancelled.includes(true)) return "Cancelled.";
  return id === undefined ? "You have no schedules here." : `You have no schedule ${id}.`;
}

async function zoneOf({ bot, channel, question, log }: Turn, { userId }: Author, given: string | undefined) {
  if (given) {
    if (knownZone(given)) return knownZone(given);
    throw new ScheduleRefusal("timeZone must be an IANA name, such as Europe/Berlin.");
  }
  const asking = Promise.resolve(channel.adapter.directory?.timeZone?.(userId, question.workspaceId));
  const own = await within(ZONE_WITHIN_MS, "The time zone", asking).catch((error: unknown) => {
    log.warn("A person's time zone could not be looked up", { error });
    throw new ScheduleRefusal("Their time zone could not be looked up. Give timeZone.");
  });
  return (own && knownZone(own)) || bot.schedules.settings.timeZone;
}

export async function makeSchedule(turn: Turn, input: ScheduleToolInput, key: string): Promise<string> {
  const { bot, channel, claim, delivery, journal } = turn;
  const { workspaceId, channelId, threadId, isDM, inThread, kind, place, author } = requesterMessage(turn);
  const { maxPerPerson, minIntervalMinutes } = bot.schedules.settings;
  if (!input.when || !input.text) throw new ScheduleRefusal("Give when and text.");
  const timing = readWhen(input.when, await zoneOf(turn, author, input.timeZone), Date.now(), minIntervalMinutes);
  // A command is answered through a token that will be gone by then, also in places where the bot is no member.
  if (place.secret && kind !== "click") await addressOf(channel, { workspaceId, channelId });

  const text = wellFormed(input.text);
  const agent = bot.agents.size > 1 ? journal.state.run?.agent : undefined;
  const errand = {
    channel,
    address: { workspaceId, channelId, threadId, isDM, inThread, place: { ...delivery.place, secret: undefined } },
    author: { ...named(turn, author), isManager: undefined },
    text,
    task: input.action === "task" ? { prompt: `A task that I scheduled is due. Do it now: ${text}`, agent } : undefined,
  };
  const maker = { owner: ownerOf(turn), most: maxPerPerson, key: `${claim.conversation.id}/${key}` };
  return `Scheduled as ${describe((await addSchedule(bot, errand, timing, maker)).schedule, 3)}`;
}
