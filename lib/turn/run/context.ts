import type { Context, RunningBot, Thread } from "../../config/options.ts";
import { OWN_CODE_MS, type Settings } from "../../config/settings.ts";
import { isOneToOne } from "../../contract/message.ts";
import { RequestContext } from "../../contract/request-context.ts";
import { attachedFiles } from "../../files/conversation.ts";
import type { OwnSchedules, Schedules } from "../../schedules/index.ts";
import type { Facts } from "../../store/facts.ts";
import { personKey } from "../../store/keys.ts";
import type { Run } from "../../store/run.ts";
import type { Store } from "../../store/store.ts";
import { unlessAborted, within } from "../../support/time.ts";
import { requesterMessage, type Turn } from "../claim.ts";
import { type FileParts, filesOf } from "./files.ts";
import { messageOf, type ThreadParts, threadOf } from "./thread.ts";

export type ContextParts = ThreadParts &
  FileParts & {
    settings: Pick<Settings, "resolveResourceId" | "resolveThreadId">;
    store: Pick<Store, "nameMemoryThread">;
    facts: Facts;
    schedules: Schedules;
    /** What people's own code sees of the bot. */
    running: RunningBot;
  };

export const ownCode = <T>(what: string, work: Promise<T>, signal: AbortSignal): Promise<T> =>
  unlessAborted(within(OWN_CODE_MS, what, work), signal);

function checked(resolver: string, id: unknown): string {
  if (typeof id === "string" && id && id.length <= 500) return id;
  throw new TypeError(`${resolver} must return a string of 1 to 500 characters.`);
}

/** Runs the configured resolvers for a new conversation, and stores what they picked. */
async function resolveMemory(parts: ContextParts, turn: Turn): Promise<Context["memory"]> {
  const { settings, store, facts } = parts;
  const { platform, claim, question, log } = turn;
  const input = { platform: platform.name, thread: threadOf(parts, turn, "resolver"), message: messageOf(turn) };
  const fallback = personKey(platform, question.author);
  const resourceId = settings.resolveResourceId
    ? checked("resolveResourceId", await settings.resolveResourceId({ ...input, defaultResourceId: fallback }))
    : fallback;
  const defaultThreadId = crypto.randomUUID();
  const threadId = settings.resolveThreadId
    ? checked("resolveThreadId", await settings.resolveThreadId({ ...input, resourceId, defaultThreadId }))
    : defaultThreadId;

  // In a DM the default counts too, so that a resolver can link one platform's account to another's.
  // A command can be used in a DM between two people, where the owner's facts must not show.
  const isCommand = Boolean(question.place.secret);
  const hasOwner = isOneToOne(question) ? Boolean(settings.resolveResourceId) && !isCommand : resourceId !== fallback;
  Object.assign(claim.conversation, { hasOwner, resourceId });

  const isFree = await store.nameMemoryThread(claim, threadId, resourceId, hasOwner);
  if (!isFree) {
    log.warn("resolveThreadId returned an id that is taken, so a generated one is used", { threadId });
    await store.nameMemoryThread(claim, defaultThreadId, resourceId, hasOwner);
  }
  const scope = { conversationId: claim.conversation.id, userId: question.author.userId };
  if (hasOwner) claim.facts = await facts.list(scope);
  return { threadId: isFree ? threadId : defaultThreadId, resourceId };
}

/** Also in a later turn of its run, which a click began. */
export const isUnasked = ({ question, journal }: Turn): boolean =>
  Boolean(question.proactive) || /^(schedule|post|trigger)-/.test(journal.state.run?.asked.id ?? "");

/** What handlers, instructions and tools are given. `run` is one that has waited. */
export async function openContext(parts: ContextParts, turn: Turn, thread: Thread, run?: Run): Promise<Context> {
  const { platform, claim, journal, question, people, host, log, signal } = turn;
  const { memoryThreadId: threadId, resourceId } = claim.conversation;
  const memory =
    threadId && resourceId ? { threadId, resourceId } : await ownCode("A resolver", resolveMemory(parts, turn), signal);
  // That is the question's, and a correction's handler starts afresh.
  const handoff = question.correction ? undefined : journal.state.handoff;
  return {
    bot: { ...parts.running, log, ...parts.schedules.proactive(host, () => isUnasked(turn)) },
    platform: platform.name,
    requestContext: new RequestContext(
      run?.paused?.requestContext ?? handoff?.requestContext ?? Object.entries(question.given?.ids ?? {}),
    ),
    requester: run?.requester ?? people.named(question.author),
    reference: claim.turn.reference,
    attachments: () => attachedFiles(filesOf(parts, turn)),
    thread,
    memory,
  };
}

export const ownSchedules = ({ schedules, agents }: ContextParts, turn: Turn): OwnSchedules =>
  schedules.of(() => {
    const { platform, claim, delivery, journal, people, log } = turn;
    const message = requesterMessage(turn);
    const agent = agents.size > 1 ? journal.state.run?.agent : undefined;
    const named = { ...message, author: people.named(message.author) };
    return { platform, conversation: claim.conversation, message: named, place: delivery.place, agent, log };
  });
