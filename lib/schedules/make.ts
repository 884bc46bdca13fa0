import type { Agents } from "../config/agents.ts";
import type { Platform, Platforms } from "../config/platforms.ts";
import type { ScheduleSettings } from "../config/schedules.ts";
import type { Address, Target } from "../contract/directory.ts";
import { isLasting, PlatformError } from "../contract/errors.ts";
import type { Alerts, Log } from "../contract/host.ts";
import type { Author, TextMessage } from "../contract/message.ts";
import { ScheduleRefusal } from "../contract/schedules.ts";
import type { Policy } from "../policy/index.ts";
import type { Coordinator } from "../store/coordinator.ts";
import type { ArrivalOf, Moment } from "../store/records.ts";
import type { ScheduleStore } from "../store/schedules.ts";
import type { Timing } from "./when.ts";

/** Recovery looks for a turn's messages after its question's position, and the platform's clock may be behind ours. */
const CLOCK_SLACK_MS = 60_000;

/** What is to be said, where and in whose name. */
export interface Outgoing {
  platform: Platform;
  address: Address;
  author: Author;
  text: string;
  /** Left out for a text that is shown as it is. */
  task?: { prompt: string; agent: string | undefined } | undefined;
}

export interface ScheduleParts {
  store: ScheduleStore;
  settings: ScheduleSettings;
  platforms: Platforms;
  agents: Agents;
  coordinator: Coordinator;
  policy: Pick<Policy, "access" | "rates">;
  arrivalOf: ArrivalOf;
  alerts: Alerts;
  log: Log;
}

export function momentOf(platform: Platform | undefined, at: number): Moment {
  const before = at - CLOCK_SLACK_MS;
  return { at, position: platform?.adapter.history?.positionAt?.(before) ?? String(before) };
}

export async function addressOf({ adapter, name }: Platform, target: Target): Promise<Address> {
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

export async function outgoingArrival(
  { arrivalOf }: ScheduleParts,
  { platform, address, author, text, task }: Outgoing,
  id: string,
) {
  const sentAt = Date.now();
  const message: TextMessage = {
    ...address,
    id,
    position: momentOf(platform, sentAt).position,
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
  return { ...(await arrivalOf(platform, message)), message };
}

export async function addSchedule(
  parts: ScheduleParts,
  outgoing: Outgoing,
  { cron, timeZone, firstAt }: Timing,
  maker: { owner: string; most: number; key: string },
) {
  const first = momentOf(outgoing.platform, firstAt);
  const arrival = await outgoingArrival(parts, outgoing, "");
  const added = await parts.store.add({ ...arrival, ...maker, text: outgoing.text, cron, timeZone, first });
  if (added) return added;
  throw new ScheduleRefusal(`The limit of ${maker.most} schedules is reached. Cancel one first.`, 409);
}
