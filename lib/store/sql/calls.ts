import type { Author, Place } from "../../contract/message.ts";
import type { Accounts, Admission, Amounts, Ask, Exhausted, Reserved, Settlement } from "../budgets.ts";
import type { StoredCheckpoint } from "../checkpoints.ts";
import type { Unread } from "../corrections.ts";
import type * as Core from "../records.ts";
import type { Entry, SettingsInForce, Values } from "../setting-records.ts";
import type * as Web from "../web-records.ts";
import { type Fields, fields } from "./json.ts";

export interface Claiming {
  /** A token that makes a call safe to repeat after a lost response. */
  owner?: string | undefined;
  history: Core.HistoryWindow;
  mustWait?: boolean;
}

/** A claim as SQL gives it. */
export type Claimed = Omit<Core.Claim, "askedAt">;

type OfBot = { bot: string };
export type Days = Record<"retentionDays" | "toolDetailDays" | "adminActionDays", number | undefined>;

/** What each function that TypeScript calls takes and returns. */
export interface Calls {
  accept: [Core.Arrival & OfBot & Claiming, Core.Accepted<Claimed | null>];
  take_over: [Core.Fenced & Claiming & { silentMs: number; leastAttempt?: number | undefined }, Claimed | null];
  save: [Core.Fenced & Core.Progress, boolean | "stop" | "click" | Unread[]];
  take_corrections: [Core.Fenced & Core.Taking, Unread[] | null];
  finish: [Core.Fenced & Core.Ending & Claiming, Claimed | null];

  note_decision: [
    Pick<Core.RequestRecord, "id" | "status" | "decidedBy" | "decidedByName" | "decidedAt" | "answer">,
    null,
  ];

  reserve: [Ask & (Core.Fenced | { holder: string }), Reserved | null];
  settle: [OfBot & Settlement & { holder: string; spent: Amounts }, null];
  admit: [
    Core.Fenced &
      Pick<Core.StoredMessage, "key" | "control"> & {
        standing: Admission;
        rates: Accounts | undefined;
        follows: boolean;
      },
    Pick<Core.StoredMessage, "standing" | "opens"> | null,
  ];
  tell: [{ key: string; person: string; reference: string }, { isDue: boolean; isFirst: boolean }];

  settings_for: [{ conversationId: string; person: string | undefined }, SettingsInForce | null];
  change_settings: [OfBot & { was: Entry; after: Values; undoes: number | undefined }, number | null];

  /** `dueIn` is the conversation in which a result waits for its turn. */
  finish_job: [OfBot & { id: string; result: string }, { isTaken: boolean; dueIn: string | null } | null];

  queue_post: [
    Core.Post & OfBot,
    { conversationId: string; fingerprint: string | null; attempt: string | null; exhausted?: Exhausted },
  ];
  add_schedule: [Core.NewSchedule & OfBot, { id: number; isRepeat: boolean } | null];
  advance_schedule: [{ id: string; firedAt: number; next: Core.Moment | undefined }, null];
  cancel_schedule: [OfBot & { id: number; owner: string | undefined }, boolean];
  stop_workspace_schedules: [OfBot & { adapter: string; workspaceId: string }, null];
  judge_occurrence: [{ id: string; reference: string }, string | null];

  erase_step: [OfBot & Core.Erasure & { isAsked?: true | undefined }, Core.ErasureStep];
  prune_step: [OfBot & Days, boolean];
  export_step: [
    OfBot & { subject: string; from: Core.ExportCursor | undefined },
    { records: Core.ExportRecord[]; next: Core.ExportCursor | null },
  ];

  read_prompt: [{ turnIds: number[] }, Core.Ingredients | null];

  put_entry: [Web.EntryWrite, Web.EntryStamp | null];
  patch_entry: [Web.EntryPatch, number | null];
  list_channels: [{ workspaceKey: string; userId: string; limit: number }, Web.ListedChannel[]];
  search_channels: [{ workspaceKey: string; userId: string } & Web.Search, Web.FoundEntry[]];
  read_channel: [Web.Viewer & Web.Selection, Web.ChannelView<Web.EntryStamp> | null];
  web_access: [{ scope: string } & Web.Credentials & Web.Wanted, Web.Access | null];
  join_workspace: [{ scope: string } & Web.Joining, Web.Joined];
  sign_in: [{ scope: string } & Web.Vouched, Web.SignedIn];
  set_role: [Web.RoleChange, "changed" | "no_member" | "last_admin"];
}

export type Input<Name extends keyof Calls> = Fields<Calls[Name][0]>;
export type Result<Name extends keyof Calls> = Calls[Name][1];

/** What `messages.details` may hold, beside what the message came with. */
export type Details = Core.StoredMessage &
  Core.ContextMessage & {
    /** A handler gave the agent other words. */
    isRewritten?: true;
    editedAt?: number;
    results?: Core.Ending["results"];
    partIds?: string[];
  };

/** The JSON columns of a row of `messages`, by its alias and a dot. */
export const messageRow = (prefix = "") => ({
  details: fields<Details>(`${prefix}details`),
  author: fields<Author>(`${prefix}author`),
  place: fields<Place>(`${prefix}place`),
});

export const checkpointIn = (source: string) => fields<StoredCheckpoint>(source);
