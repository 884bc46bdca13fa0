import type { Platform } from "../config/platforms.ts";
import type { Trigger } from "../config/triggers.ts";
import type { Address } from "../contract/directory.ts";
import type { Host } from "../contract/host.ts";
import type { TextMessage } from "../contract/message.ts";
import { MAX_QUOTE_CHARS } from "../contract/message.ts";
import { ScheduleRefusal } from "../contract/schedules.ts";
import { senderOf } from "../contract/trigger.ts";
import type { Exhausted } from "../store/budgets.ts";
import type { StoredMessage } from "../store/records.ts";
import { digest } from "../support/crypto.ts";
import { hideJobTokens } from "../support/job-address.ts";
import { clip, wellFormed } from "../support/text.ts";
import { arm } from "./arm.ts";
import { addressOf, momentOf, outgoingArrival, type ScheduleParts } from "./make.ts";

const MAX_TITLE_CHARS = 300;

export interface Firing {
  payload: string;
  title: string | undefined;
  key: string | undefined;
}

export type Fired = { id: string; isRepeat: boolean; exhausted?: undefined } | { exhausted: Exhausted };

/** Where the place has no threads, such as in a thread, the work follows its post. */
async function threadUnder(platform: Platform, post: Address, id: string | undefined): Promise<Address> {
  const { workspaceId, channelId, threadId, isDM, inThread, place } = post;
  const same = { workspaceId, channelId, threadId, isDM, inThread, place };
  if (!id || inThread) return same;
  return addressOf(platform, { workspaceId, channelId, threadId: id }).catch((error: unknown) => {
    if (error instanceof ScheduleRefusal && error.status === 422) return same;
    throw error;
  });
}

/**
 * An event takes two turns, as a thread is named after a message that the platform has yet to be given. The first shows
 * that message, and the second answers under it.
 */
export const triggersOf = (parts: ScheduleParts) => ({
  /** Resolves once the event is stored, or a limit has kept it out. */
  async fire(name: string, trigger: Trigger, { payload, title, key }: Firing, host: Host): Promise<Fired> {
    const { adapter, workspaceId, channelId, prompt, agent, secret = "" } = trigger;
    const platform = parts.platforms.get(adapter);
    if (!platform) throw new ScheduleRefusal(`The adapter "${adapter}" is off, as its credentials are not set.`, 422);
    const safe = (text: string) =>
      hideJobTokens(wellFormed(secret.trim() ? text.replaceAll(secret.trim(), "[secret]") : text));
    const author = senderOf(name);
    const id = `trigger-${(await digest(name, key ?? crypto.randomUUID())).slice(0, 32)}`;
    const address = await addressOf(platform, { workspaceId, channelId });
    const arrival = await outgoingArrival(
      parts,
      { platform, address, author, text: prompt, task: { prompt, agent } },
      id,
    );
    const attempt = crypto.randomUUID();
    const admission = await parts.policy.access(platform).judgeMessage(arrival.message);
    const post = clip(safe(title ?? "").trim(), MAX_TITLE_CHARS) || `Event from ${name}`;
    // A little more than a prompt holds, so that the prompt says that it is cut.
    const text = clip(safe(payload), MAX_QUOTE_CHARS + 100);
    const stored = await parts.store.queuePost({
      ...arrival,
      counts: { accounts: parts.policy.rates(admission.payer), admission },
      message: {
        ...arrival.message,
        attempt,
        quotes: text.trim() ? [{ kind: "embed", author: name, text }] : [],
        proactive: { post, opensThread: true },
      },
    });
    if (stored.exhausted) return { exhausted: stored.exhausted };
    await arm(parts.coordinator, host, stored.conversationId);
    return { id, isRepeat: stored.attempt !== attempt };
  },

  /** Puts an event's work in the thread under its post. Safe to repeat. */
  async startWork(platform: Platform, event: StoredMessage, postId: string | undefined, host: Host): Promise<void> {
    const { author, text, bareText, quotes, proactive } = event;
    const address = await threadUnder(platform, event, postId);
    const sentAt = Date.now();
    const message: TextMessage = {
      ...{ ...address, author, text, bareText, quotes, sentAt, attachments: [] },
      id: `${event.id}-work`,
      kind: address.isDM ? "dm" : "mention",
      // Recovery takes what the bot wrote after this position for the turn's own.
      position: postId && /^\d+(\.\d+)?$/.test(postId) ? postId : momentOf(platform, sentAt).position,
      proactive: { title: proactive?.post },
    };
    const arrival = await parts.arrivalOf(platform, message);
    // The usual key holds the channel, which on Discord is another once the thread exists.
    const stored = await parts.store.queuePost({ ...arrival, key: `${event.key}/work`, message, subscribes: true });
    await arm(parts.coordinator, host, stored.conversationId);
  },
});
