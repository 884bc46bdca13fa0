import type { Platform } from "../config/platforms.ts";
import { knownZone } from "../config/schedules.ts";
import type { Log } from "../contract/host.ts";
import type { Message, Place } from "../contract/message.ts";
import { type Schedule, ScheduleRefusal } from "../contract/schedules.ts";
import { personKey } from "../store/keys.ts";
import type { Claim } from "../store/records.ts";
import { clip, joinLines, wellFormed } from "../support/text.ts";
import { within } from "../support/time.ts";
import { addressOf, addSchedule, type ScheduleParts } from "./make.ts";
import { describeTiming, readWhen } from "./when.ts";

const MAX_LISTED = 200;
const LISTED_CHARS = 200;
const ZONE_WITHIN_MS = 3000;

const STOPPED: Record<string, string> = {
  undeliverable: "the bot could not post here",
  deleted: "the message that it came from was deleted or changed",
  refused: "it was refused again and again",
  failed: "it failed again and again",
};

/** A person who asks about their own schedules, and where. */
export interface Asker {
  platform: Platform;
  conversation: Pick<Claim["conversation"], "id" | "audience">;
  message: Message;
  /** Where the reply goes, which may be a thread that the message has opened. */
  place: Place;
  /** The agent that will do their tasks. */
  agent: string | undefined;
  log: Log;
}

export interface ScheduleRequest {
  action: string;
  when?: string | undefined;
  text?: string | undefined;
  timeZone?: string | undefined;
}

const ownerOf = ({ platform, message }: Asker) => personKey(platform, message.author);

function describe({ id, text, cron, timeZone, nextAt, stoppedFor }: Schedule, occurrences: number): string {
  const when = nextAt
    ? describeTiming({ cron, timeZone, firstAt: nextAt.getTime() }, occurrences)
    : `Stopped, as ${STOPPED[stoppedFor ?? ""] ?? "it has ended"}`;
  return `\`${id}\` ${when}: ${clip(text.replace(/\s+/g, " "), LISTED_CHARS)}`;
}

async function ownSchedules(parts: ScheduleParts, asker: Asker) {
  const all = await parts.store.list({ owner: ownerOf(asker) }, MAX_LISTED);
  const { here = [], elsewhere = [] } = Object.groupBy(all, ({ audience }) =>
    audience === asker.conversation.audience ? "here" : "elsewhere",
  );
  return { here: here.map(({ schedule }) => schedule), elsewhere: elsewhere.map(({ schedule }) => schedule.id) };
}

/** Of those that were made for another audience, only the numbers, so that their maker can still cancel them. */
export async function listSchedules(parts: ScheduleParts, asker: Asker): Promise<string> {
  const { here, elsewhere } = await ownSchedules(parts, asker);
  return joinLines([
    here.length ? "Your schedules here:" : "You have no schedules here.",
    ...here.map((schedule) => `- ${describe(schedule, 1)}`),
    elsewhere.length > 0 && `\nIn other places you have ${elsewhere.map((id) => `\`${id}\``).join(", ")}.`,
    here.length + elsewhere.length > 0 && "\n`unschedule NUMBER` cancels one, and `unschedule all` every one here.",
  ]);
}

/** Without an id, all of theirs here. */
export async function cancelSchedules(parts: ScheduleParts, asker: Asker, id?: number): Promise<string> {
  const ids = id === undefined ? (await ownSchedules(parts, asker)).here.map((schedule) => schedule.id) : [id];
  const cancelled = await Promise.all(ids.map((each) => parts.store.cancel(each, ownerOf(asker))));
  if (cancelled.includes(true)) return "Cancelled.";
  return id === undefined ? "You have no schedules here." : `You have no schedule ${id}.`;
}

async function zoneOf({ platform, message, log }: Asker, given: string | undefined) {
  if (given) {
    if (knownZone(given)) return knownZone(given);
    throw new ScheduleRefusal("timeZone must be an IANA name, such as Europe/Berlin.");
  }
  const told = message.author.timeZone && knownZone(message.author.timeZone);
  if (told) return told;
  const asking = Promise.resolve(platform.adapter.directory?.timeZone?.(message.author.userId, message.workspaceId));
  const own = await within(ZONE_WITHIN_MS, "The time zone", asking).catch((error: unknown) => {
    log.warn("A person's time zone could not be looked up", { error });
    throw new ScheduleRefusal("Their time zone could not be looked up. Give timeZone.");
  });
  return own && knownZone(own);
}

/** Throws a `ScheduleRefusal` for a request that cannot be met. */
export async function checkSchedule(parts: ScheduleParts, asker: Asker, input: ScheduleRequest) {
  const { workspaceId, channelId, kind, place } = asker.message;
  const { minIntervalMinutes, timeZone } = parts.settings;
  if (!input.when || !input.text) throw new ScheduleRefusal("Give when and text.");
  const zone = (await zoneOf(asker, input.timeZone)) || timeZone;
  const timing = readWhen(input.when, zone, Date.now(), minIntervalMinutes);
  // A command is answered through a token that will be gone by then, also in places where the bot is no member.
  if (place.secret && kind !== "click") await addressOf(asker.platform, { workspaceId, channelId });
  return { timing, text: wellFormed(input.text) };
}

export async function makeSchedule(parts: ScheduleParts, asker: Asker, input: ScheduleRequest, key: string) {
  const { platform, conversation, agent } = asker;
  const { workspaceId, channelId, threadId, isDM, inThread, author } = asker.message;
  const { timing, text } = await checkSchedule(parts, asker, input);
  const outgoing = {
    platform,
    address: { workspaceId, channelId, threadId, isDM, inThread, place: { ...asker.place, secret: undefined } },
    author: { ...author, isManager: undefined },
    text,
    task: input.action === "task" ? { prompt: `A task that I scheduled is due. Do it now: ${text}`, agent } : undefined,
  };
  const maker = { owner: ownerOf(asker), most: parts.settings.maxPerPerson, key: `${conversation.id}/${key}` };
  return `Scheduled as ${describe((await addSchedule(parts, outgoing, timing, maker)).schedule, 3)}`;
}
