import type { Target } from "./directory.ts";

/** Either `text`, which is shown as it is, or `prompt`, which an agent answers. */
export interface PostInput extends Target {
  /** The adapter's name in the configuration. */
  adapter: string;
  /** Markdown. */
  text?: string | undefined;
  prompt?: string | undefined;
  /** The key of the agent that answers `prompt`. Default: the one that would answer a person there. */
  agent?: string | undefined;
  /** A second call with the same key does nothing more. */
  idempotencyKey?: string | undefined;
}

export interface ScheduleInput extends PostInput {
  /** A cron pattern of five fields, `in 20m`, `tomorrow 09:00`, `2030-01-31 09:00` or an ISO time with its offset. */
  when: string;
  /** Default: `TIME_ZONE`. */
  timeZone?: string | undefined;
}

export interface Schedule {
  id: number;
  /** `adapter:userId`, or `operator`. */
  owner: string;
  adapter: string;
  workspaceId: string;
  channelId: string;
  isDM: boolean;
  kind: "text" | "prompt";
  text: string;
  /** Null when it fires only once. */
  cron: string | null;
  timeZone: string;
  /** Null once it has ended. */
  nextAt: Date | null;
  /** Why it was ended before its time. */
  stoppedFor: string | null;
}

/** Writes where and when nobody asked, with the operator's rights. Each call resolves once its work is stored. */
export interface Proactive {
  post(input: PostInput): Promise<{ id: string; isRepeat: boolean }>;
  schedule(input: ScheduleInput): Promise<Schedule & { isRepeat: boolean }>;
  /** False if there is no such schedule. */
  unschedule(id: number): Promise<boolean>;
}

/** A post or a schedule was not made. The message says why, and is safe to show. */
export class ScheduleRefusal extends Error {
  override name = "ScheduleRefusal";
  readonly status: 400 | 409 | 422 | 502;

  constructor(message: string, status: ScheduleRefusal["status"] = 400) {
    super(message);
    this.status = status;
  }
}
