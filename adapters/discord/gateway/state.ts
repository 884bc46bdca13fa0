import * as z from "zod";
import type { Log } from "../../../lib/contract/host.ts";
import type { Listening } from "../../../lib/contract/listener.ts";
import type { Json } from "../../../lib/contract/message.ts";
import { digest } from "../../../lib/support/crypto.ts";
import { loose } from "../../../lib/support/fields.ts";
import { snowflake } from "../content.ts";

export const socketUrl = z.url({ protocol: /^wss?$/ });

const missedChannel = z.object({
  /** Absent for a DM. */
  guild: snowflake.optional(),
  type: z.number().optional(),
  /** Everything up to this id is stored. */
  after: snowflake,
  /** Or answered automatically. These are read first, and never left out of the plan. */
  isFollowed: z.boolean(),
});

const gap = z.object({
  /** When the gap began, for each workspace whose channels are still to be listed. Null if that was forgotten. */
  unplanned: z.record(z.string(), z.number().nullable()),
  /** Stands in for a forgotten beginning. */
  guessedSince: z.number().optional(),
  channels: z.record(z.string(), missedChannel),
  requestsLeft: z.number(),
});

// Another release may have written it, so a part that cannot be read is dropped alone.
const savedState = z.object({
  tokenHash: loose(z.string()),
  session: loose(z.object({ id: z.string(), url: socketUrl, seq: z.number() })),
  /** Present if the session has the reaction intents. */
  hearsReactions: loose(z.literal(true)),
  /** What was written before this time has been heard, or is part of `gap`. */
  heardUntil: loose(z.number()),
  gap: gap.catch(() => ({ unplanned: {}, channels: {}, requestsLeft: 0 })),
  identifiedAt: loose(z.number()),
  /** No connection is tried before `until`. */
  halt: loose(z.object({ until: z.number(), problem: z.string() })),
  /** Present while sessions do without the message-content intent. */
  contentRefusal: loose(z.object({ retryAt: z.number(), isSwitchedOn: z.boolean() })),
});

export type State = z.infer<typeof savedState>;
export type MissedChannel = z.infer<typeof missedChannel>;

export async function restoreState(saved: Json | undefined, botToken: string, wantsReactions: boolean): Promise<State> {
  const state = savedState.safeParse(saved).data ?? savedState.parse({});
  // A session keeps its intents through every resume.
  if (Boolean(state.hearsReactions) !== wantsReactions) state.session = undefined;
  state.hearsReactions = wantsReactions || undefined;
  const tokenHash = await digest(botToken);
  // A new token ends the old one's session, and may be the fix for whatever halted it.
  return state.tokenHash === tokenHash ? state : { ...state, tokenHash, session: undefined, halt: undefined };
}

const SAVE_EVERY_MS = 30_000;

/** Saves the state when it has changed: at intervals, when asked, and on stopping. */
export function startSaver({ saved, save }: Pick<Listening, "saved" | "save">, snapshot: () => State, log: Log) {
  let lastSaved = JSON.stringify(saved);
  let saving = Promise.resolve();

  async function saveIfChanged(): Promise<void> {
    const text = JSON.stringify(snapshot());
    if (text === lastSaved) return;
    try {
      await save(JSON.parse(text));
      lastSaved = text;
    } catch (error) {
      log.warn("The Discord session was not saved", { error });
    }
  }

  /** One at a time, so that an older state never lands on a newer one. */
  function saveNow(): Promise<void> {
    saving = saving.then(saveIfChanged);
    return saving;
  }

  const timer = setInterval(saveNow, SAVE_EVERY_MS);
  return {
    saveNow,
    stop(): Promise<void> {
      clearInterval(timer);
      return saveNow();
    },
  };
}
