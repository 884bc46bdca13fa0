import type { ModelError } from "../agent/model-error.ts";
import type { GivenFiles, PromptInput } from "../agent/prompt.ts";
import type { Attachment } from "../contract/message.ts";
import type { Carrier } from "../media/contract.ts";
import type { ContextMessage, HistoryEntry } from "../store/records.ts";
import { unlessAborted } from "../support/time.ts";
import { spendingOf } from "./spending.ts";
import { fetchEarlier } from "./thread-context.ts";
import type { Turn } from "./turn.ts";

const TOO_LONG = /context|too long|too many tokens|token (limit|count)|maximum.{0,40}tokens/i;
const REFUSED = "the model did not accept it";
/** Messages that were only listened to have files that nobody has opened yet. */
const MAX_UNOPENED = 3;

interface Past {
  history: HistoryEntry[];
  context: ContextMessage[];
  summary: string | null;
}

const carrier = (entry: HistoryEntry): Carrier => {
  entry.attachments ??= [];
  return { id: entry.id ?? "", text: entry.text, attachments: entry.attachments };
};

const filesOf = (entries: HistoryEntry[]) => entries.flatMap((entry) => entry.attachments ?? []);

const mayPass = ({ reading }: Attachment) => reading?.kind === "unread" && reading.mayPass;

/** What a turn's prompt is made of, which gives way piece by piece when the provider refuses it. */
export class Material {
  readonly #turn: Turn;
  readonly #own: HistoryEntry[];
  readonly #readingsBefore: Map<HistoryEntry, string>;
  readonly #unopened: HistoryEntry[];
  readonly #wholePast: Past;
  /** Files that failed once before, for a reason that might have passed. This is their last try. */
  readonly #retried: Attachment[];
  #past: Past;
  #files: GivenFiles = new Map();

  constructor(turn: Turn) {
    const { claim, journal } = turn;
    this.#turn = turn;
    this.#wholePast = { history: claim.history, context: [], summary: claim.conversation.summary };
    this.#past = this.#wholePast;
    this.#own = claim.messages
      .filter(({ isCancelled }) => !isCancelled)
      .map((message) => ({ ...message, role: "user", text: journal.state.handoff?.text ?? message.text }));
    const withFiles = claim.history.filter((entry) => entry.attachments?.length);
    this.#unopened = withFiles
      .filter((entry) => entry.attachments?.some((file) => !file.reading || mayPass(file)))
      .slice(-MAX_UNOPENED);
    this.#readingsBefore = new Map(withFiles.map((entry) => [entry, JSON.stringify(entry.attachments)]));
    this.#retried = filesOf(this.#unopened).filter(mayPass);
    for (const file of this.#retried) file.reading = undefined;
  }

  /** Reads the thread and the files. For a plain message in a known thread it makes no request. */
  async gather(): Promise<void> {
    const { bot, channel, question, journal, log, workSignal: signal } = this.#turn;
    const { adapter } = channel;
    journal.state.context ??= await unlessAborted(fetchEarlier(this.#turn), signal);
    this.#wholePast.context = structuredClone(journal.state.context);
    this.#files = await bot.media.prepare({
      meter: spendingOf(this.#turn).meter,
      fresh: [...this.#own, ...this.#context, ...this.#unopened].map(carrier),
      earlier: this.#past.history.filter((entry) => !this.#unopened.includes(entry)).map(carrier),
      download: adapter.download?.bind(adapter, question),
      signal,
      log,
    });
    this.record(false);
  }

  get input(): Pick<PromptInput, "history" | "current" | "summary" | "facts" | "files"> {
    const { facts } = this.#turn.claim;
    return {
      history: this.#past.history,
      current: [...this.#context, ...this.#own],
      summary: this.#past.summary,
      facts,
      files: this.#files,
    };
  }

  /** One line for each of the person's files that the model did not get. */
  get unread(): string[] {
    return filesOf(this.#own).flatMap(({ name, reading }) =>
      reading?.kind === "unread" ? [`\`${name.replace(/[`\n]/g, " ")}\` was not read: ${reading.why}.`] : [],
    );
  }

  /** Notes the readings for the turn's end. What was given up is recorded only once an answer shows that it helped. */
  record(isAnswered: boolean): void {
    const { state } = this.#turn.journal;
    for (const { reading } of this.#retried) if (reading?.kind === "unread") reading.mayPass = undefined;
    const changed = [...this.#readingsBefore].filter(([entry, before]) => JSON.stringify(entry.attachments) !== before);
    const entries = [
      ...this.#own.filter((entry) => entry.attachments?.length),
      ...(isAnswered ? changed.map(([entry]) => entry) : []),
    ];
    state.files = entries.length
      ? structuredClone(entries.map(({ key, attachments }) => ({ key, attachments })))
      : undefined;
    state.context = structuredClone(this.#past.context);
  }

  /** Gives up the likeliest cause of a failure. False when there is nothing left to give up. */
  shed(error: ModelError): boolean {
    if (error.isAboutAccount) return false;
    const own = filesOf(this.#own);
    const others = filesOf([...this.#context, ...this.#unopened]);
    // The person's own files matter most, and those that the model has taken before are the least suspect.
    const files = [others, own, [...this.#files.keys()]].map(
      (group) => () =>
        this.#refuse(
          group.filter((file) => this.#files.has(file)),
          error.refusedPrompt ? { why: REFUSED } : { why: "the model was failing", mayPass: true },
        ),
    );
    const past = () => this.#shortenPast();
    const isTooLong = TOO_LONG.test(error.message);
    const texts = (group: Attachment[]) => () =>
      this.#refuse(
        group.filter((file) => file.reading?.kind === "text"),
        { why: isTooLong ? "it is too long for the model" : REFUSED },
      );
    const earlierTexts = texts(filesOf([...this.#context, ...this.#past.history]));
    // Servers without vision fail in many ways, so files are suspected whatever else the error is.
    const order = !error.refusedPrompt
      ? files
      : isTooLong
        ? [earlierTexts, past, ...files, texts(own)]
        : [...files, earlierTexts, past, texts(own)];
    return order.some((step) => step());
  }

  get #context(): HistoryEntry[] {
    return this.#past.context.map((message) => ({ ...message, role: "context" }));
  }

  #refuse(files: Attachment[], reason: { why: string; mayPass?: boolean }): boolean {
    if (!files.length) return false;
    for (const file of files) {
      file.reading = { kind: "unread", ...reason };
      this.#files.delete(file);
    }
    // If the past gave way first, that did not help, and there may be room for it now.
    this.#past = this.#wholePast;
    return true;
  }

  #shortenPast(): boolean {
    const { history, context, summary } = this.#past;
    if (!history.length && !context.length && !summary) return false;
    this.#past =
      history.length > 2
        ? { history: history.slice(-Math.ceil(history.length / 4)), context, summary }
        : { history: [], context: [], summary: null };
    return true;
  }
}
