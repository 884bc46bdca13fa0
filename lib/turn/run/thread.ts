import type { Archive } from "../../agent/output/artifacts.ts";
import { streamOf } from "../../agent/output/foreign-stream.ts";
import type { Agents } from "../../config/agents.ts";
import type { HandlerMessage, Thread } from "../../config/options.ts";
import type { Postable } from "../../contract/content.ts";
import { isAddressed, type MessageKind } from "../../contract/message.ts";
import { toContent } from "../../reply/content.ts";
import { threadIdOf } from "../../store/keys.ts";
import { allCalls } from "../../store/run.ts";
import type { Store } from "../../store/store.ts";
import { hideJobTokens, streamWithoutJobTokens, withoutJobTokens } from "../../support/job-address.ts";
import { type Turn, whisper } from "../claim.ts";
import { agentsHere, newRun } from "../decide/addressing.ts";

/** A handler may not await what it starts, and its failure must not bring the process down. */
export function handled<T>(work: Promise<T>): Promise<T> {
  work.catch(() => {});
  return work;
}

export interface ThreadParts extends Pick<Archive, "records" | "fetchProviderFile"> {
  agents: Agents;
  store: Pick<Store, "setSubscribed">;
}

export const archiveOf = ({ records, fetchProviderFile }: ThreadParts, { claim, workSignal, log }: Turn): Archive => ({
  ...{ records, fetchProviderFile },
  ...{ claim, signal: workSignal, log },
});

async function showStream(parts: ThreadParts, turn: Turn, key: string, stream: AsyncIterable<unknown>): Promise<void> {
  const { claim, journal, delivery } = turn;
  // A handler runs again after a crash, and this stream was shown whole before that.
  if (journal.state.streamed?.[key] !== undefined)
    return void stream[Symbol.asyncIterator]()
      .return?.()
      .catch(() => {});
  const { postStream } = await import("../../agent/output/post-stream.ts");
  const asked = claim.messages.map(({ text }) => text).join("\n");
  const run = { ...newRun(parts.agents, turn, asked), id: `${claim.turn.reference}-${key}` };
  const view = turn.viewOf(run, `${key}-`);
  await postStream(archiveOf(parts, turn), run, view, stream, (text) => journal.noteStream(key, text));
  await delivery.settled();
}

/** `user` keeps apart the posts of code that may be skipped when the turn is resumed. */
export function threadOf(parts: ThreadParts, turn: Turn, user: string): Thread {
  const { agents, store } = parts;
  const { platform, claim, question, delivery, journal, signal } = turn;
  const { adapter, label } = platform;
  let posts = 0;
  const action =
    <Args extends unknown[]>(act: (...args: Args) => Promise<void>) =>
    (...args: Args) =>
      handled((async () => signal.throwIfAborted() ?? act(...args))());
  return {
    id: threadIdOf(platform, question),
    channelId: claim.conversation.channelId,
    workspaceId: question.workspaceId,
    isDM: question.isDM,
    post: action(async (message) => {
      const key = `${user}-${posts++}`;
      const stream = streamOf(message);
      const hasJob = stream && allCalls(journal.state.run?.steps ?? []).some(({ job }) => job);
      const streaming = stream && showStream(parts, turn, key, hasJob ? streamWithoutJobTokens(stream) : stream);
      turn.streams.note(streaming);
      if (streaming) return streaming;
      if (!delivery.isFinal(key)) delivery.set(key, withoutJobTokens(toContent(message as Postable)), true);
      await delivery.settled();
    }),
    startTyping: action(async (status = "is typing…") => delivery.showStatus(hideJobTokens(status), false)),
    subscribe: action(() => store.setSubscribed(claim, true)),
    unsubscribe: action(() => store.setSubscribed(claim, false)),
    pin: action(async (agent = "") => {
      if (agent && !agents.has(agent)) throw new Error(`There is no agent called "${agent}".`);
      if (agent && !agentsHere(agents, claim).has(agent)) throw new Error(`The agent "${agent}" lists other channels.`);
      journal.changeConversation({ pinnedAgent: agent });
    }),
    whisper: action((text) => whisper(turn, hideJobTokens(text))),
    react: action(async (emoji, { messageId, remove } = {}) => {
      if (!adapter.actions?.react) throw new Error(`${label} has no reactions.`);
      const asked = question.correction ? undefined : journal.state.run?.asked.id;
      const target = messageId ?? asked ?? (question.reaction ?? question.action)?.messageId ?? question.id;
      await adapter.actions?.react(question, target, emoji, !remove);
    }),
  };
}

export function messageOf(turn: Turn): HandlerMessage {
  const { id, kind, text, author, attachments, quotes, sentAt, isAutomatic } = turn.question;
  const { name } = turn.people.named(author);
  return {
    id,
    kind: kind as MessageKind,
    isMention: kind === "mention" && !isAutomatic,
    isOverheard: !isAddressed(turn.question),
    ...(turn.question.isEdit && { isEdit: true }),
    text,
    author: { ...author, name, userName: name ?? author.userId, fullName: name ?? author.userId },
    attachments,
    quotes,
    sentAt,
  };
}
