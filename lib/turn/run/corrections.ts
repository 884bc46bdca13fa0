import type { ModelMessage } from "ai";
import type { CorrectionSource } from "../../agent/corrections.ts";
import { commandOf } from "../../commands/parse.ts";
import type { Context, Handler } from "../../config/options.ts";
import { handlerFor, type Settings } from "../../config/settings.ts";
import { isAddressed } from "../../contract/message.ts";
import type { RequestContext } from "../../contract/request-context.ts";
import { idOf } from "../../files/id.ts";
import type { ReadFiles } from "../../prompt/build.ts";
import { correctionPrompt, othersPrompt } from "../../prompt/correction.ts";
import { fileNotes } from "../../prompt/file-notes.ts";
import { ResumedPrompt, storePrompt } from "../../prompt/stored.ts";
import { REASONS } from "../../reply/notices.ts";
import { APPROVE } from "../../reply/view/cards.ts";
import type { CorrectedRun, Correction, Unread } from "../../store/corrections.ts";
import type { Taking } from "../../store/records.ts";
import type { Store } from "../../store/store.ts";
import { unlessAborted } from "../../support/time.ts";
import type { Handoff } from "../checkpoint.ts";
import type { Turn } from "../claim.ts";
import { namedAgent } from "../decide/addressing.ts";
import { check, type ScreenParts } from "../decide/screen.ts";
import { isCourtesy, onlyAsks } from "../decide/small-talk.ts";
import { PostedStreams } from "../posted-streams.ts";
import { whileOwned } from "./budget.ts";
import type { ContextParts } from "./context.ts";
import { runHandler } from "./handler.ts";

export type CorrectionParts = ContextParts &
  ScreenParts & { settings: Pick<Settings, "userName">; store: Pick<Store, "takeCorrections"> };

const ANSWERED = { status: "answered", hideQuestion: false } as const;

/** The turn as the rules and the handler of one message see it. */
const asTurnOf = (turn: Turn, question: Unread): Turn => ({
  ...turn,
  question,
  claim: { ...turn.claim, messages: [question] },
  streams: new PostedStreams(),
});

/** Takes what a run's requester has written since into the run: through access, limits and the handler, to its prompt. */
export class CorrectionInbox implements CorrectionSource {
  readonly #parts: CorrectionParts;
  readonly #turn: Turn;
  readonly #run: CorrectedRun;
  readonly #requestContext: RequestContext;
  readonly #readFiles: ReadFiles;
  readonly #withFiles = new Map<Correction, ModelMessage[]>();
  /** The keys of the messages whose access could not be checked. Their own turns try again. */
  readonly #unchecked = new Set<string>();

  constructor(
    parts: CorrectionParts,
    turn: Turn,
    run: CorrectedRun,
    { requestContext }: Context,
    readFiles: ReadFiles,
  ) {
    this.#parts = parts;
    this.#turn = turn;
    this.#run = run;
    this.#requestContext = requestContext;
    this.#readFiles = readFiles;
  }

  /** Picks up where an earlier attempt left off. For a new run it makes no request. */
  async open(): Promise<void> {
    const { claim, journal } = this.#turn;
    for (const correction of this.#run.corrections ?? []) {
      const stored = new ResumedPrompt(correction, this.#readFiles);
      await stored.gather();
      this.#withFiles.set(correction, stored.stored().messages);
    }
    const hasWaited = journal.state.waiting || (claim.isResumed && this.#run.paused);
    if (hasWaited || claim.messages.some(({ correction }) => correction)) await this.#ask({});
  }

  hasUnread = (): boolean => this.#unread.length > 0 || this.#byOthers.length > 0;

  mayHaveOne = (): boolean => !this.#unread.every(isCourtesy);

  messagesOf = (correction: Correction): ModelMessage[] => this.#withFiles.get(correction) ?? correction.prompt;

  shed(): boolean {
    const withFiles = this.#run.corrections?.filter(({ files }) => files?.length) ?? [];
    for (const correction of withFiles) {
      const text = `The model refused these files, so you have not seen them. Say so: ${correction.files?.map(({ name }) => name)}`;
      Object.assign(correction, {
        files: [],
        prompt: [...correction.prompt, { role: "user", content: [{ type: "text", text }] }],
      });
      this.#withFiles.delete(correction);
    }
    return withFiles.length > 0;
  }

  async take(): Promise<boolean> {
    const [parts, turn] = [this.#parts, this.#turn];
    const joins: Taking["joins"] = {};
    for (const message of this.#unread.filter(({ state, key }) => state === "waiting" && !this.#unchecked.has(key))) {
      if (message.standing?.isUnchecked && (await check(parts, asTurnOf(turn, message))))
        this.#unchecked.add(message.key);
      const { isUnchecked, refusal, exhausted } = message.standing ?? {};
      if (isUnchecked || refusal || exhausted) continue;
      joins[message.key] = handlerFor(parts.settings, message) ? "unhandled" : "passed";
    }
    await this.#ask({ joins });
    for (const message of this.#unread.filter(({ correction }) => correction === "unhandled")) {
      const handler = handlerFor(parts.settings, message);
      const handoff = handler ? await this.#handle(message, handler) : { requestContext: [] };
      if (handoff?.requestContext.length) await this.#adopt(handoff);
      const attachments = message.attachments.map((file) =>
        handoff?.withheld?.includes(idOf(file)) ? { ...file, reading: { kind: "withheld" as const } } : file,
      );
      await this.#ask({ handled: { key: message.key, isPassed: Boolean(handoff), text: handoff?.text, attachments } });
    }
    this.#addOthers();
    const ready = this.#unread.filter(({ state, correction }) => state !== "waiting" && correction !== "unhandled");
    const inWords = ready.map((each) => ({ ...each, attachments: [] }));
    await this.#add(inWords.filter(({ isRevision }) => isRevision));
    await this.#add(inWords.filter(({ state }) => state === "apart"));
    await this.#add(ready.filter(({ state, isRevision }) => state === "joined" && !isRevision));
    return !this.#unread.some(({ key }) => this.#unchecked.has(key));
  }

  get #unread(): Unread[] {
    return this.#turn.journal.unread.filter((message) => this.#isRequesters(message) && this.#mayCorrect(message));
  }

  #mayCorrect(message: Unread): boolean {
    // An edit does not pass through a handler, so it must not get past one.
    if (message.isRevision) return this.#run.steps.length > 0 && !handlerFor(this.#parts.settings, message);
    return message.state === "joined" || this.#isForAgent(message);
  }

  get #byOthers(): Unread[] {
    return this.#turn.journal.unread.filter((message) => !this.#isRequesters(message));
  }

  #isRequesters({ author }: Unread): boolean {
    return author.userId === this.#run.requester.userId;
  }

  /** Whoever asks about a card, gets an answer and then approves has not changed their mind. */
  #ledToApproval(message: Unread): boolean {
    const { question } = this.#turn;
    const hasApproved =
      question.kind === "click" &&
      question.click?.choice === APPROVE &&
      question.author.userId === message.author.userId;
    const isAnswered = message.state === "apart" && Boolean(message.answer) && !message.attachments.length;
    return hasApproved && isAnswered && message.sentAt <= question.sentAt && onlyAsks(message);
  }

  /** A message that names no agent is for the one that is at work for its author. */
  #isForAgent(message: Unread): boolean {
    const { agents } = this.#parts;
    const { claim } = asTurnOf(this.#turn, message);
    // A bare word is not known as one until its sender's access is.
    if (message.standing?.isUnchecked && commandOf(agents, message)) return false;
    if (message.kind === "subscribed" && message.isForOthers) return false;
    return (message.given?.agent ?? namedAgent(agents, claim)?.key ?? this.#run.agent) === this.#run.agent;
  }

  async #ask(taking: Omit<Taking, "reader">): Promise<void> {
    const turn = this.#turn;
    const { claim, journal, workSignal } = turn;
    const { reader } = journal;
    if (!reader) return;
    // Not cut short by a stop, as the turn must know which messages have become its own.
    const unread = await journal.readAfresh(() =>
      whileOwned(turn, turn.signal, () => this.#parts.store.takeCorrections(claim, { reader, ...taking })),
    );
    for (const message of unread.filter(({ state, isRevision }) => state === "joined" && !isRevision)) {
      const at = claim.messages.findIndex(({ key }) => key === message.key);
      if (at >= 0) claim.messages[at] = message;
      else if (taking.joins?.[message.key]) claim.messages.push(message);
    }
    workSignal.throwIfAborted();
  }

  /** Resolves as soon as the handler passes the message on, and with nothing if it ends without. */
  #handle(message: Unread, handler: Handler): Promise<Handoff | undefined> {
    const turn = this.#turn;
    const { claim, delivery, handlers, log, signal, workSignal } = turn;
    const key = `correction-${message.position}`;
    const passed = Promise.withResolvers<Handoff | undefined>();
    const handling = runHandler(this.#parts, asTurnOf(turn, message), handler, key, (_context, handoff) => {
      passed.resolve(handoff);
      return unlessAborted(handlers.concluded, signal).then(() => ANSWERED);
    }).catch((error: unknown) => {
      if (signal.aborted) return;
      log.error("The handler of a correction failed", { error });
      delivery.set(key, { text: REASONS.fault(this.#parts.settings.userName, claim.turn.reference) }, true);
    });
    handlers.add(handling.then(() => passed.resolve(undefined)));
    return unlessAborted(passed.promise, workSignal);
  }

  /** What a handler has set for the latest message holds for the run's tools from here on. */
  async #adopt(handoff: Handoff): Promise<void> {
    const { journal } = this.#turn;
    for (const [key, value] of handoff.requestContext) this.#requestContext.set(key, value);
    const requestContext = [...this.#requestContext];
    if (this.#run.paused) this.#run.paused.requestContext = requestContext;
    else journal.passOn({ ...journal.state.handoff, requestContext });
    await journal.commit();
  }

  /** Or the bot would tell one person that it holds off, and then go ahead for another. */
  #addOthers(): void {
    const messages = this.#byOthers;
    if (!messages.length) return;
    const prompt = othersPrompt(messages, this.#turn.people.named);
    const versions = messages.map(({ version }) => version);
    this.#run.corrections = [...(this.#run.corrections ?? []), { prompt, versions, readAfter: {}, isAside: true }];
  }

  async #add(messages: Unread[]): Promise<void> {
    if (!messages.length) return;
    const run = this.#run;
    const given = await this.#readFiles(messages, []);
    const prompt = correctionPrompt(messages, given, this.#turn.people.named);
    const stored = storePrompt(
      prompt,
      given,
      (file) => messages.find((each) => each.attachments.includes(file))?.id ?? "",
    );
    const versions = messages.map(({ version }) => version);
    const isAside = messages.every((each) => isCourtesy(each) || this.#ledToApproval(each)) || undefined;
    const correction = { ...stored, versions, readAfter: {}, isAside };
    const notes = fileNotes({
      fresh: messages.flatMap(({ attachments }) => attachments),
      earlier: [],
      given,
      spans: [],
    });
    this.#withFiles.set(correction, prompt.messages);
    run.corrections = [...(run.corrections ?? []), correction];
    if (notes.length) run.lostFiles = [...(run.lostFiles ?? []), ...notes];
    if (messages.some((each) => each.state === "joined" && !each.isRevision && isAddressed(each)))
      run.maySkip = undefined;
  }
}
