import type { ApplicationFlags } from "discord-api-types/v10";
import type { Message } from "../../../lib/contract/message.ts";
import { sleep } from "../../../lib/support/time.ts";
import type { MessageEvent } from "../normalise.ts";
import type { Some } from "../protocol.ts";
import { INTENT } from "../protocol.ts";
import type { Context } from "./context.ts";
import type { State } from "./state.ts";

/** The second is for apps that are too small to need review. */
const APP = { GatewayMessageContent: 262144, GatewayMessageContentLimited: 524288 } satisfies Some<
  typeof ApplicationFlags
>;
export const CONTENT_FLAGS = APP.GatewayMessageContent | APP.GatewayMessageContentLimited;
const ASK_AGAIN_AFTER_MS = 3_600_000;
const CHECK_SWITCH_EVERY_MS = 5 * 60_000;

export const mayAskForContent = ({ contentRefusal }: State): boolean => Date.now() >= (contentRefusal?.retryAt ?? 0);

export const intentsFor = (withContent: boolean, withReactions: boolean): number =>
  INTENT.Guilds |
  INTENT.GuildMessages |
  INTENT.DirectMessages |
  (withContent ? INTENT.MessageContent : 0) |
  (withReactions ? INTENT.GuildMessageReactions | INTENT.DirectMessageReactions : 0);

export function noteContentRefused(state: State): void {
  state.contentRefusal = { isSwitchedOn: false, ...state.contentRefusal, retryAt: Date.now() + ASK_AGAIN_AFTER_MS };
}

export const isWithheld = ({ contentRefusal }: State, event: MessageEvent, { kind, isAutomatic }: Message): boolean =>
  contentRefusal !== undefined &&
  (kind === "subscribed" || isAutomatic === true) &&
  !event.content &&
  event.attachments.length === 0;

/**
 * Resolves when the operator has switched the intent on, with the state ready for a new identify.
 * A session keeps its intents through every resume, so even a restart would not pick the change up.
 */
export async function contentSwitchedOn({ api, state }: Context, signal: AbortSignal): Promise<void> {
  for (; ; await sleep(CHECK_SWITCH_EVERY_MS, signal)) {
    const application = await api("GET /applications/@me", {}).catch(() => undefined);
    signal.throwIfAborted();
    if (!application || !state.contentRefusal) continue;
    // Only a change counts, or a switch that Discord does not honour would cost an identify at every check.
    const wasOn = state.contentRefusal.isSwitchedOn;
    state.contentRefusal.isSwitchedOn = ((application.flags ?? 0) & CONTENT_FLAGS) !== 0;
    if (wasOn || !state.contentRefusal.isSwitchedOn) continue;
    state.contentRefusal.retryAt = 0;
    state.session = undefined;
    return;
  }
}
