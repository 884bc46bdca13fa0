import { isLasting, rateLimitWaitMs } from "../../../lib/contract/errors.ts";
import type { Log } from "../../../lib/contract/host.ts";
import type { Listening } from "../../../lib/contract/listener.ts";
import type { Message } from "../../../lib/contract/message.ts";
import type { Rating } from "../../../lib/contract/rating.ts";
import { backoffMs, retrying } from "../../../lib/support/time.ts";
import type { DiscordApi } from "../api.ts";
import { isEmpty } from "../content.ts";
import type { MessageEvent } from "../normalise.ts";
import type { DiscordPlace } from "../place.ts";
import type { Normalisers } from "../receive.ts";
import type { State } from "./state.ts";

const RATING_TRIES = 5;

export interface Services extends Normalisers {
  api: DiscordApi;
  botToken: string;
  log: Log;
}

/** What the parts of the client share for as long as this instance listens. */
export interface Context extends Services, Omit<Listening<DiscordPlace>, "saved" | "save"> {
  /** Changed in place, and saved from time to time. */
  state: State;
  /** Never rejects. */
  saveNow(): Promise<void>;
}

/** Repeats `work` until it succeeds, Discord refuses it for good, or the listening ends. */
export async function retry<T>(
  { signal, log }: Context,
  what: string,
  work: () => Promise<T>,
  maxFailures = Number.POSITIVE_INFINITY,
): Promise<T> {
  signal.throwIfAborted();
  // Rate limits do not count.
  let failures = 0;
  function waitMs(error: unknown): number | undefined {
    const limitMs = rateLimitWaitMs(error);
    if (limitMs !== undefined) return limitMs;
    if (isLasting(error) || ++failures >= maxFailures) return undefined;
    if (failures === 1) log.warn(`${what} failed and is tried again`, { error });
    return backoffMs(failures);
  }
  return retrying(work, waitMs, signal);
}

type Read = () => Promise<Message<DiscordPlace> | undefined>;

/** Resolves once what `read` gives is stored or needs no storing. Rejects only when the listening ends. */
export async function store(context: Context, id: string, read: Read, mayRepeat: boolean): Promise<void> {
  const { deliver, signal, log } = context;
  const message = await retry(context, "A look-up for a Discord message", read).catch((error: unknown) => {
    signal.throwIfAborted();
    log.warn("A Discord message was skipped, as its channel is closed to the bot", { id, error });
  });
  if (!message) return;
  let tries = 0;
  // A delivery that failed may have been stored all the same.
  await retry(context, "Storing a Discord message", () => deliver(message, tries++ > 0 || mayRepeat));
}

/** It gives up in the end, as a rating is not worth a socket that falls behind. */
export async function storeRating(context: Context, rating: Rating): Promise<void> {
  async function accept() {
    if ((await context.accept({ rating })).status !== 200) throw new Error("The rating was not stored");
  }
  await retry(context, "Storing a rating", accept, RATING_TRIES).catch(() => context.signal.throwIfAborted());
}

export function deliverEvent(context: Context, event: MessageEvent, mayRepeat: boolean): Promise<void> {
  async function read() {
    const message = await context.normalise(event);
    return message && isWithheld(context.state, event, message) ? undefined : message;
  }
  return store(context, event.id, read, mayRepeat);
}

const isWithheld = ({ contentRefusal }: State, event: MessageEvent, { kind, isAutomatic }: Message): boolean =>
  contentRefusal !== undefined && (kind === "subscribed" || isAutomatic === true) && isEmpty(event);
