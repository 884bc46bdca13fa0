import { commandOf } from "../commands/parse.ts";
import type { Agents } from "../config/agents.ts";
import type { Platform } from "../config/platforms.ts";
import { handlerFor, type Settings } from "../config/settings.ts";
import type { Log } from "../contract/host.ts";
import { isText, type Message } from "../contract/message.ts";
import type { Access } from "../policy/access.ts";
import { admissionOf, ratesFor, reserveFor } from "../policy/admission.ts";
import { bystanderFilter } from "../policy/bystanders.ts";
import type { Policy } from "../policy/index.ts";
import { keyOf, messageKey, personKey, threadIdOf } from "../store/keys.ts";
import type { Arrival, ArrivalOf, IncomingMessage } from "../store/records.ts";
import { withFields } from "../support/log.ts";
import { within } from "../support/time.ts";

/** For each look-up. It leaves the inbox time to store and acknowledge. */
const WITHIN_MS = 1000;

export interface ArrivalParts {
  settings: Pick<Settings, "lockScope" | "handlers" | "resolveResourceId" | "resolveThreadId">;
  agents: Agents;
  policy: Policy;
  log: Log;
}

/** A function that fails would fail at each retry too, and the message would never be stored. */
async function lockScopeOf(lockScope: Settings["lockScope"], platform: Platform, message: Message, log: Log) {
  if (typeof lockScope !== "function") return lockScope;
  const { channelId, isDM } = message;
  try {
    const scope = lockScope({
      adapter: { name: platform.name },
      channelId,
      isDM,
      threadId: threadIdOf(platform, message),
    });
    return await within(WITHIN_MS, "lockScope", Promise.resolve(scope));
  } catch (error) {
    log.error('chatOptions.lockScope failed, so "thread" is used', { channelId, error });
    return "thread";
  }
}

/** A channel that the rules keep the bot out of is not read from a DM either. */
async function isClosed(access: Access, { workspaceId, author }: Message, channelId: string): Promise<boolean> {
  const judging = access.judge({ workspaceId, channelId, author, isDM: false });
  return within(WITHIN_MS, "Checking access", judging).then(
    ({ refusal }) => Boolean(refusal),
    () => true,
  );
}

/** By its edit, which counts as no mention. A forum's post is a channel of its own, and does not name the forum. */
const mayBeAsked = (
  { autoRespond, autoRespondSettings }: Platform,
  { id, channelId, kind, bareText, underBot }: Message,
) =>
  kind !== "subscribed" ||
  bareText !== undefined ||
  Boolean(underBot) ||
  Boolean(autoRespondSettings?.says(channelId)) ||
  autoRespond.some((listed) => id === channelId || listed.endsWith(channelId));

/** Asked only for what may begin a conversation in a thread, which then keeps the answer for its replies. */
async function parentOf({ adapter: { directory } }: Platform, message: Message, log: Log) {
  const { channelId, threadId, inThread, isDM, kind } = message;
  if (!directory?.parentChannel || isDM || kind === "subscribed" || !isText(message)) return undefined;
  if (!inThread && threadId !== channelId) return undefined;
  return within(WITHIN_MS, "A look-up", directory.parentChannel(channelId, inThread)).catch((error: unknown) => {
    log.warn("A thread's channel could not be looked up, so that one's settings do not hold", { channelId, error });
    return undefined;
  });
}

/** Works out where a message belongs and what it may do, so that one call can store it. */
async function arrivalOf(parts: ArrivalParts, platform: Platform, message: IncomingMessage): Promise<Arrival> {
  const { settings, agents, policy } = parts;
  const { channelId, kind, isEdit, isDeleted, isTimedHere } = message;
  const log = withFields(parts.log, { adapter: platform.name });
  const access = policy.access(platform);
  const conversationId = keyOf(platform, message, message.threadId);
  // What is said privately in a channel is read by no other turn there.
  const audience = message.place.isPrivate ? conversationId : keyOf(platform, message, channelId);
  const [scope, admission, storable, hidesView, parentId] = await Promise.all([
    lockScopeOf(settings.lockScope, platform, message, log),
    admissionOf(access, message, WITHIN_MS, log),
    // Quotes are judged before they are stored, so that no handler, prompt, summary or search has withheld words.
    message.quotes.length ? bystanderFilter(access, message, WITHIN_MS, log).withCheckedQuotes(message) : message,
    message.viewing && isClosed(access, message, message.viewing.channelId),
    parentOf(platform, message, log),
  ]);
  const isKeptOut = Boolean(admission?.refusal || admission?.isUnchecked);
  // A stop takes effect as it is stored, so only someone who is known to be let in has the bot's own words.
  const control = isKeptOut ? undefined : commandOf(agents, message);
  const judged = { ...storable, ...(hidesView && { viewing: undefined }), control, standing: admission };
  return {
    key: messageKey(platform, message),
    adapter: platform.name,
    conversationId,
    ownThreadId: keyOf(platform, message, message.id),
    audience,
    parentId,
    laneId: scope === "channel" ? audience : conversationId,
    resourceId:
      settings.resolveResourceId || settings.resolveThreadId ? undefined : personKey(platform, message.author),
    alone: Boolean(
      handlerFor(settings, message) ||
        control ||
        message.click ||
        message.action ||
        message.reaction ||
        message.proactive ||
        message.asksAgain ||
        message.redo,
    ),
    onlyIfFollowed: kind === "subscribed",
    follows: isText(message) && !isKeptOut,
    // A mention that a later one overtook is where the following begins all the same.
    followsFromHere: kind === "mention" && !isEdit && !isTimedHere,
    // Someone who is kept out must not get new words into prompts, even by changing old ones.
    hides: isKeptOut,
    amends: Boolean(isEdit || isDeleted),
    asksAnew: kind === "mention",
    mayBeAsked: isEdit && mayBeAsked(platform, message),
    stopsTurn: control === "stop",
    rates: ratesFor(policy, judged, admission),
    message: { ...judged, reserve: reserveFor(policy, judged, admission) },
  };
}

export const createArrivals =
  (parts: ArrivalParts): ArrivalOf =>
  (platform, message) =>
    arrivalOf(parts, platform, message);
