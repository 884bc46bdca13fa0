import type { Bot, Channel } from "../config/bot.ts";
import type { Address, Target } from "../contract/directory.ts";
import { isLasting, PlatformError } from "../contract/errors.ts";
import type { Author, Message } from "../contract/message.ts";
import { type Moment, scheduleStore } from "../store/schedules.ts";
import { arrivalOf } from "../inbox/arrival.ts";
import { ScheduleRefusal } from "../contract/schedules.ts";
import type { Timing } from "./when.ts";

/** Recovery looks for a turn's messages after its question's position, and the platform's clock may be behind ours. */
const CLOCK_SLACK_MS = 60_000;

/** What is to be said, where and in whose name. */
export interface Errand {
  channel: Channel;
  address: Address;
  author: Author;
  text: string;
  /** Left out for a text that is shown as it is. */
  task?: { prompt: string; agent: string | undefined } | undefined;
}

export const storeOf = (bot: Bot) => scheduleStore(bot.stores.db, bot.id);

export function momentOf(channel: Channel | undefined, at: number): Moment {
  const before = at - CLOCK_SLACK_MS;
  return { at, position: channel?.adapter.history?.positionAt?.(before) ?? String(before) };
}

export async function addressOf({ adapter, name }: Channel, target: Target): Promise<Address> {
  if (!adapter.directory?.address)
    throw new ScheduleRefusal(`The adapter "${name}" can only answer, and cannot post.`, 422);
  try {
    return await adapter.directory.address(target);
  } catch (error) {
    if (!(error instanceof PlatformError)) throw error;
    throw isLasting(error)
      ? new ScheduleRefusal(`The bot cannot post there. ${error.message}`, 422)
      : new ScheduleRefusal("The platform did not answer. Try again.", 502);
  }
}

export async function errandArrival(bot: Bot, { channel, address, author, text, task }: Errand, id: string) {
  const sentAt = Date.now();
  const message: Message = {
    ...address,
    id,
    position: momentOf(channel, sentAt).position,
    sentAt,
    author,
    kind: address.isDM ? "dm" : "mention",
    text: task?.prompt ?? "",
    // As a person would call an agent by its name.
    bareText: task?.agent && `${task.agent}: ${task.prompt}`,
    proactive: task ? {} : { post: text },
    attachments: [],
    quotes: [],
  };
  // Its words are never one of the bot's bare words.
  return { ...(await arrivalOf(bot, channel, message)), message };
}

export async function addSchedule(
  bot: Bot,
  errand: Errand,
  { cron, timeZone, firstAt }: Timing,
  maker: { owner: string; most: number; key: string },
) {
  const first = momentOf(errand.channel, firstAt);
  const arrival = await errandArrival(bot, errand, "");
  const added = await storeOf(bot).add({ ...arrival, ...maker, text: errand.text, cron, timeZone, first });
  if (added) return added;
  throw new ScheduleRefusal(`The limit of ${maker.most} schedules is reached. Cancel one first.`, 409);
}
