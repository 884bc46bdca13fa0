import { LRUCache } from "lru-cache";
import type { Platform } from "../config/platforms.ts";
import { handlerFor, type Settings } from "../config/settings.ts";
import type { Host, Log } from "../contract/host.ts";
import { isText, type Message } from "../contract/message.ts";
import type { Rating } from "../contract/rating.ts";
import type { Received } from "../contract/webhook.ts";
import type { Privacy } from "../policy/privacy.ts";
import { REASONS, SWITCHED_OFF } from "../reply/notices.ts";
import { showSeen } from "../reply/seen.ts";
import { type Coordinator, LOCK_MS } from "../store/coordinator.ts";
import { messageKey } from "../store/keys.ts";
import type { Accepted, Arrival, ArrivalOf, Claim } from "../store/records.ts";
import type { Store } from "../store/store.ts";
import { upTo } from "../support/cache.ts";
import { sleep, within } from "../support/time.ts";
import type { Capacity, Seat } from "../turn/capacity.ts";
import type { Turns } from "../turn/lane.ts";
import type { Recovery } from "../turn/recovery.ts";
import type { RateParts } from "./rate.ts";
import { tellUnstored } from "./tell.ts";

/** Both platforms give up on an acknowledgement after three seconds. */
const STORE_WITHIN_MS = 2500;
const RETRY_AFTER_MS = 100;

export interface Answer {
  status: 200 | 503;
  body?: object | undefined;
  /** The store would not take the message. */
  isIgnored?: boolean;
}

export type Inbox = (platform: Platform, received: Received, host: Host) => Promise<Answer>;

export interface InboxParts extends RateParts {
  settings: Pick<Settings, "handlers" | "onAction" | "userName" | "threadReplies">;
  store: Pick<Store, "accept" | "isWaiting">;
  coordinator: Coordinator;
  privacy: Pick<Privacy, "notePrivate">;
  turns: Pick<Turns, "run" | "stop">;
  capacity: Pick<Capacity, "seat">;
  recovery: Pick<Recovery, "noteBacklog">;
  arrivalOf: ArrivalOf;
  log: Log;
}

const amends = ({ isEdit, isDeleted }: Message) => Boolean(isEdit || isDeleted);

const isInTime = (work: Promise<void> | undefined) =>
  !work ||
  within(STORE_WITHIN_MS, "Storing", work).then(
    () => true,
    () => false,
  );

/** Stores what was received before it is acknowledged, and starts the turn if its conversation is idle. */
export function createInbox(parts: InboxParts, onStoreFailure: () => unknown): Inbox {
  const { settings, coordinator, privacy, turns, capacity, recovery, arrivalOf, log } = parts;
  // Slack sends a mention as two webhooks at once. They share one trip to the store.
  const arrivals = new LRUCache<string, Promise<unknown>>(upTo(2000));

  async function accept(arrival: Arrival): Promise<Accepted> {
    const owner = crypto.randomUUID();
    const retriesUntil = performance.now() + STORE_WITHIN_MS - RETRY_AFTER_MS;
    return parts.store.accept(arrival, owner).catch(async (error: unknown) => {
      // By then the person may have been told to send it again.
      if (performance.now() > retriesUntil) throw error;
      await sleep(RETRY_AFTER_MS);
      return parts.store.accept(arrival, owner);
    });
  }

  /** Only a person's own message to the bot can carry the sign: a command leaves none. */
  function wantsSign({ adapter }: Platform, { message, hides }: Arrival): boolean {
    const { kind, author, place, control, proactive, isForOthers, isAutomatic } = message;
    const isOverheard =
      isAutomatic || (kind === "subscribed" && (isForOthers || settings.threadReplies === "mentions"));
    const isAsking = isText(message) && !(hides || isOverheard || control || proactive || author.isBot || place.secret);
    return isAsking && Boolean(adapter.actions?.react);
  }

  async function showSign(platform: Platform, { key, message }: Arrival, host: Host): Promise<void> {
    await showSeen(platform, message, true, log, host);
    // Its turn takes the sign away, unless that was quicker than the sign.
    if (!(await parts.store.isWaiting(key).catch(() => false))) await showSeen(platform, message, false, log, host);
  }

  async function store(platform: Platform, message: Message, mayRepeat: boolean, host: Host) {
    const maybeOvertaken = mayRepeat || message.inThread;
    const arrival = await arrivalOf(platform, { ...message, maybeOvertaken });
    if (mayRepeat && !amends(message) && (await coordinator.isStored(arrival.key).catch(() => false)))
      return "duplicate";
    // Taken first, as the call that stores the message also claims its turn.
    const seat = capacity.seat(arrival.laneId, message.author.userId, arrival.stopsTurn);
    const accepting = accept({ ...arrival, mustWait: !seat, wantsSign: wantsSign(platform, arrival) });
    const run = (claim: Claim | undefined, at: Seat) =>
      host.waitUntil(turns.run(claim, { host, seat: at, isContested: false }));
    const {
      outcome,
      claim,
      stops,
      hasSign,
      others = [],
    } = await accepting.catch((error: unknown) => {
      if (seat) run(undefined, seat);
      throw error;
    });
    for (const lane of [stops, ...others.map((other) => other.stops)]) if (lane) host.waitUntil(turns.stop(lane));
    if (hasSign) host.waitUntil(showSign(platform, arrival, host));
    if (seat) run(claim, seat);
    else if (outcome === "stored") recovery.noteBacklog(host);
    for (const other of others) {
      const itsSeat = other.claim && capacity.seat(other.claim.laneId, message.author.userId, true);
      if (itsSeat) run(other.claim, itsSeat);
    }
    // Most changes start nothing, so their wake-up is not armed beforehand.
    if (others.length) await host.wakeIn(LOCK_MS);
    return outcome;
  }

  function storeOnce(platform: Platform, message: Message, mayRepeat: boolean, host: Host): Promise<unknown> {
    if (amends(message)) {
      const amending = store(platform, message, mayRepeat, host);
      host.waitUntil(amending.catch(() => {}));
      return amending;
    }
    const key = messageKey(platform, message);
    const known = arrivals.get(key);
    if (known) return known;
    const storing = store(platform, message, mayRepeat, host);
    arrivals.set(key, storing);
    const forget = () => arrivals.delete(key);
    host.waitUntil(storing.then((outcome) => outcome === "ignored" && forget(), forget));
    return storing;
  }

  async function storeRating(platform: Platform, rating: Rating, host: Host): Promise<Answer> {
    const storing = import("./rate.ts").then(({ rate }) => rate(parts, platform, rating));
    const asking = storing.then((isStored) => isStored && rating.askForComment?.());
    host.waitUntil(asking.catch((error) => log.warn("A rating was not stored, or its form not shown", { error })));
    return within(STORE_WITHIN_MS, "Storing the rating", storing).then(
      (isStored) => ({ status: 200, isIgnored: !isStored }),
      () => ({ status: 503 }),
    );
  }

  return async (
    platform,
    { rating, message: given, privateChannel, ack, mayRepeat = false, isLastTry, decline },
    host,
  ) => {
    // Before the message, so that no words are stored where the operator could read them.
    const noting = privateChannel && privacy.notePrivate(platform.name, privateChannel);
    if (noting) host.waitUntil(noting.catch((error) => log.warn("A group DM was not noted as private", { error })));
    if (rating && platform.feedback) {
      const rated = (await isInTime(noting)) ? await storeRating(platform, rating, host) : { status: 503 as const };
      if (!given || rated.status !== 200) return rated;
    }
    if (!given || (given.action && !settings.onAction))
      return (await isInTime(noting)) ? { status: 200, body: ack } : { status: 503 };
    const isOff = handlerFor(settings, given) === false;
    if (isOff && !amends(given)) return { status: 200, body: decline?.(SWITCHED_OFF) ?? ack };
    // What is stored follows its edits even where they may start no turn.
    const message: Message = isOff && isText(given) ? { ...given, kind: "subscribed" } : given;
    const mayStartTurn =
      !amends(message) || message.kind === "mention" || (message.kind === "dm" && "asksAgain" in message);
    try {
      const begin = () => storeOnce(platform, message, mayRepeat, host);
      const storing = noting ? noting.then(begin) : begin();
      const [outcome] = await within(
        STORE_WITHIN_MS,
        "Storing the message",
        Promise.all([storing, mayStartTurn && host.wakeIn(LOCK_MS)]),
      );
      return { status: 200, body: ack, isIgnored: outcome === "ignored" };
    } catch (error) {
      const reference = crypto.randomUUID().replaceAll("-", "").slice(0, 12);
      log.error("A message was not stored", {
        reference,
        key: messageKey(platform, message),
        isLastTry,
        error,
      });
      host.waitUntil(Promise.resolve(onStoreFailure()));
      const sentence = REASONS.unstored(settings.userName, reference);
      if (decline) return { status: 200, body: decline(sentence, true) };
      if (!isLastTry || !mayStartTurn) return { status: 503 };
      host.waitUntil(tellUnstored(parts, platform, message, sentence, reference));
      return { status: 200, body: ack };
    }
  };
}
