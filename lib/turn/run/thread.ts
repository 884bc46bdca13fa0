import { streamOf } from "../../agent/output/foreign-stream.ts";
import type { Run } from "../../store/run.ts";
import type { Context, HandlerMessage, Thread } from "../../config/options.ts";
import type { Message, MessageKind } from "../../contract/message.ts";
import { RequestContext } from "../../contract/request-context.ts";
import { type Postable, toContent } from "../../reply/content.ts";
import { threadIdOf } from "../../inbox/arrival.ts";
import { named } from "../names.ts";
import type { Turn } from "../claim.ts";

/** A handler may not await what it starts, and its failure must not bring the process down. */
export function handled<T>(work: Promise<T>): Promise<T> {
  work.catch(() => {});
  return work;
}

/** The person on whose behalf the turn works. After an approval that is not the person who clicked. */
export function requesterMessage({ question, journal }: Turn): Message {
  const { run } = journal.state;
  if (!run || run.requester.userId === question.author.userId) return question;
  return { ...question, author: run.requester, place: { ...question.place, secret: undefined } };
}

/** `user` keeps apart the posts of code that may be skipped when the turn is resumed. */
export function threadOf(turn: Turn, user: string): Thread {
  const { bot, channel, claim, question, delivery, journal, signal } = turn;
  const { adapter, platform } = channel;
  let posts = 0;
  const action =
    <Args extends unknown[]>(act: (...args: Args) => Promise<void>) =>
    (...args: Args) =>
      handled((async () => signal.throwIfAborted() ?? act(...args))());
  return {
    id: threadIdOf(channel, question),
    channelId: claim.conversation.channelId,
    workspaceId: question.workspaceId,
    isDM: question.isDM,
    post: action(async (message) => {
      const key = `${user}-${posts++}`;
      const stream = streamOf(message);
      if (stream) {
        const posting = import("../../agent/output/post-stream.ts").then(({ postStream }) => postStream(turn, key, stream));
        turn.streams.push({ shown: posting });
        return posting;
      }
      for (const earlier of turn.streams) earlier.isFollowed = true;
      if (!delivery.isFinal(key)) delivery.set(key, toContent(message as Postable), true);
      await delivery.settled();
    }),
    startTyping: action(async (status = "is typing…") => delivery.showStatus(status, false)),
    subscribe: action(() => bot.store.setSubscribed(claim, true)),
    unsubscribe: action(() => bot.store.setSubscribed(claim, false)),
    pin: action(async (agent = "") => {
      if (agent && !bot.agents.has(agent)) throw new Error(`There is no agent called "${agent}".`);
      journal.state.changes = { ...journal.state.changes, pinnedAgent: agent };
    }),
    whisper: action(async (text) => {
      if (!adapter.actions?.whisper) throw new Error(`${platform} has no private messages here.`);
      await adapter.actions?.whisper(requesterMessage(turn), text);
    }),
    react: action(async (emoji, { messageId, remove } = {}) => {
      if (!adapter.actions?.react) throw new Error(`${platform} has no reactions.`);
      const target = messageId ?? journal.state.run?.asked.id ?? question.reaction?.messageId ?? question.id;
      await adapter.actions?.react(question, target, emoji, !remove);
    }),
  };
}

export function messageOf(turn: Turn): HandlerMessage {
  const { id, kind, text, author, attachments, quotes, sentAt } = turn.question;
  const { name } = named(turn, author);
  return {
    id,
    kind: kind as MessageKind,
    isMention: kind === "mention",
    text,
    author: { ...author, name, userName: name ?? author.userId, fullName: name ?? author.userId },
    attachments,
    quotes,
    sentAt,
  };
}

export function contextOf(turn: Turn, memory: Context["memory"], run: Run | undefined): Context {
  const { bot, channel, claim, journal, question, log } = turn;
  const { id, userName, stores, getTools, trace, toolCall } = bot;
  return {
    bot: { id, userName, stores, log, getTools, trace, toolCall, ...bot.schedules.proactiveFor(turn, turn.wakeIn) },
    platform: channel.name,
    requestContext: new RequestContext(
      run?.paused?.requestContext ?? journal.state.handoff?.requestContext ?? Object.entries(question.given?.ids ?? {}),
    ),
    requester: run?.requester ?? named(turn, question.author),
    reference: claim.turn.reference,
    thread: threadOf(turn, "handler"),
    memory,
  };
}
