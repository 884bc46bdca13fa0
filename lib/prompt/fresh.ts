import type { Settings } from "../config/settings.ts";
import type { Attachment, Reading } from "../contract/attachment.ts";
import type { Carrier } from "../files/contract.ts";
import { idOf } from "../files/id.ts";
import { SEND_LESS } from "../files/refusals.ts";
import type { Span } from "../files/spans.ts";
import type { ModelError } from "../model/error.ts";
import { HISTORY_LEFT_OUT } from "../reply/notices.ts";
import type { Claim, ContextMessage, Ending, HistoryEntry } from "../store/records.ts";
import type { StoredPrompt } from "../store/run.ts";
import type { Conversation, GivenFiles, Prompt, PromptSource, ReadFiles } from "./build.ts";
import { fileNotes, MESSAGE_IN_PART, REST_LEFT_OUT } from "./file-notes.ts";
import { olderFiles, withWayToRest } from "./file-tag.ts";
import { historyWindow } from "./history.ts";
import { storePrompt } from "./stored.ts";
import { refusal, Suspects } from "./suspects.ts";

/** Messages that were only listened to have files that nobody has opened yet. */
const MAX_UNOPENED = 3;
const PDF = "application/pdf";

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

export interface FreshInput {
  claim: Claim;
  settings: Pick<Settings, "hasSummaries" | "history">;
  /** What a handler passed to the agent in place of the person's words. */
  text: string | undefined;
  /** The ids of the files that it did not pass on. */
  withheld?: string[] | undefined;
  /** What was said in the thread before the bot followed it. */
  earlier(): Promise<ContextMessage[]>;
  readFiles: ReadFiles;
  /** Hears what the turn's end is to store. */
  onRead(reading: Pick<Ending, "files" | "context">): void;
}

/** What a turn's prompt is made of, which gives way piece by piece when the provider refuses it. */
export class FreshPrompt implements PromptSource {
  readonly #input: FreshInput;
  readonly #own: HistoryEntry[];
  readonly #readingsBefore: Map<HistoryEntry, string>;
  readonly #unopened: HistoryEntry[];
  readonly #wholePast: Past;
  /** Files that failed once before, for a reason that might have passed. This is their last try. */
  readonly #retried: Attachment[];
  /** What had become of each earlier file when the turn began. */
  readonly #kindsBefore: Map<Attachment, Reading["kind"] | undefined>;
  readonly #suspects = new Suspects();
  readonly #isFleeting: boolean;
  #past: Past;
  /** The past gave way for another reason than its length, which nobody would expect. */
  #isPastRefused = false;
  #files: GivenFiles = new Map();

  constructor(input: FreshInput) {
    const { claim, text } = input;
    const { hasSummaries, history: limits } = input.settings;
    const { summary, summaryUpTo } = claim.conversation;
    const window = historyWindow(claim.history, hasSummaries ? (summaryUpTo ?? 0) : undefined, limits);
    const history = claim.history.slice(window.start);
    this.#input = input;
    this.#isFleeting = window.isFleeting;
    this.#wholePast = { history, context: [], summary: hasSummaries ? summary : null };
    this.#past = this.#wholePast;
    this.#own = claim.messages
      .filter(({ isCancelled, correction }) => !isCancelled && !correction)
      .map((message) => ({ ...message, role: "user", text: text ?? message.text }));
    for (const file of filesOf(this.#own))
      if (input.withheld?.includes(idOf(file))) file.reading = { kind: "withheld" };
    const withFiles = history.filter((entry) => entry.attachments?.length);
    this.#unopened = withFiles
      .filter((entry) => entry.attachments?.some((file) => !file.reading || mayPass(file)))
      .slice(-MAX_UNOPENED);
    this.#readingsBefore = new Map(withFiles.map((entry) => [entry, JSON.stringify(entry.attachments)]));
    this.#kindsBefore = new Map(filesOf(history).map((file) => [file, file.reading?.kind]));
    this.#retried = filesOf(this.#unopened).filter(mayPass);
    for (const file of this.#retried) file.reading = undefined;
  }

  /** Reads the thread and the files. For a plain message in a known thread it makes no request. */
  async gather(): Promise<void> {
    this.#wholePast.context = structuredClone(await this.#input.earlier());
    try {
      this.#files = await this.#input.readFiles(
        [...this.#own, ...this.#context, ...this.#unopened].map(carrier),
        this.#past.history.filter((entry) => !this.#unopened.includes(entry)).map(carrier),
      );
    } finally {
      // A turn that is put off keeps what it has read so far.
      this.record(false);
    }
  }

  conversation(): Conversation {
    const { history, olderFiles: older } = this.#input.claim;
    const isShortened = this.#past !== this.#wholePast;
    return {
      history: this.#past.history.map(withWayToRest),
      hasGap: isShortened,
      isFleeting: this.#isFleeting || isShortened,
      current: [
        ...olderFiles([...(older ?? []), ...history.slice(0, history.length - this.#past.history.length)]),
        ...this.#context,
        ...this.#own,
      ],
      summary: this.#past.summary,
      facts: this.#input.claim.facts,
      files: this.#files,
    };
  }

  stored(): undefined {}

  /** The prompt as a run that waits keeps it. */
  store(prompt: Prompt): StoredPrompt {
    const entries = [...this.#past.history, ...this.#context, ...this.#own];
    return storePrompt(
      prompt,
      this.#files,
      (file) => entries.find((entry) => entry.attachments?.includes(file))?.id ?? "",
    );
  }

  /** One line for each thing that the person would expect the model to have got, and that it did not. */
  leftOut(spans: Span[]): string[] {
    const earlier = filesOf(this.#wholePast.history);
    const changed = earlier.filter((file) => this.#kindsBefore.get(file) !== file.reading?.kind);
    const notes = fileNotes({
      fresh: [...filesOf([...this.#own, ...this.#context]), ...changed],
      earlier: earlier.filter((file) => !changed.includes(file)),
      given: this.#files,
      spans,
    });
    if (this.#context.some(({ text }) => text.endsWith(REST_LEFT_OUT))) notes.push(MESSAGE_IN_PART);
    return this.#isPastRefused && this.#past !== this.#wholePast ? [...notes, HISTORY_LEFT_OUT] : notes;
  }

  /** Notes the readings for the turn's end. What was given up is recorded only once an answer shows that it helped. */
  record(isAnswered: boolean): void {
    for (const { reading } of this.#retried) if (reading?.kind === "unread") reading.mayPass = undefined;
    const changed = [...this.#readingsBefore].filter(([entry, before]) => JSON.stringify(entry.attachments) !== before);
    const entries = [
      ...this.#own.filter((entry) => entry.attachments?.length),
      ...(isAnswered ? changed.map(([entry]) => entry) : []),
    ];
    const files = entries.length ? entries.map(({ key, attachments }) => ({ key, attachments })) : undefined;
    this.#input.onRead(structuredClone({ files, context: this.#past.context }));
  }

  /** Gives up the likeliest cause of a failure. False when there is nothing left to give up. */
  async shed(error: ModelError): Promise<boolean> {
    if (error.isAboutAccount) return false;
    if (error.refusedPrompt && !error.isTooLong && (await this.#findRefusedFile())) return true;
    this.#suspects.clear(this.#files);
    const own = filesOf(this.#own);
    const others = filesOf([...this.#context, ...this.#unopened]);
    // The person's own files matter most, and those that the model has taken before are the least suspect.
    const files = [others, own, [...this.#files.keys()]].map(
      (group) => () =>
        this.#refuse(
          group.filter((file) => this.#files.has(file)),
          error.refusedPrompt
            ? refusal(group.filter((file) => this.#files.has(file)).length)
            : { why: "the model was failing", mayPass: true },
        ),
    );
    const { isTooLong } = error;
    const past = () => {
      this.#isPastRefused = !isTooLong;
      return this.#shortenPast();
    };
    const texts = (group: Attachment[]) => () =>
      this.#refuse(
        group.filter((file) => file.reading?.kind === "text"),
        isTooLong ? { why: "it is too long for the model", advice: SEND_LESS } : refusal(1),
      );
    const earlierTexts = texts(filesOf([...this.#context, ...this.#past.history]));
    // Servers without vision fail in many ways, so files are suspected whatever else the error is.
    const order = !error.refusedPrompt
      ? files
      : isTooLong
        ? [earlierTexts, past, () => this.#pdfsAsText([...others, ...own]), ...files, texts(own)]
        : [...files, earlierTexts, past, texts(own)];
    for (const step of order) if (await step()) return true;
    return false;
  }

  /** Tries without each new file in turn, and then with every PDF as text. A PDF that is left out goes as text too. */
  async #findRefusedFile(): Promise<boolean> {
    const held = this.#suspects.next(this.#files, filesOf([...this.#own, ...this.#context, ...this.#unopened]));
    if (!held) return this.#pdfsAsText([...this.#files.keys()]);
    if (held.given.mediaType === PDF) await this.#readAsText([held.file]);
    return true;
  }

  async #pdfsAsText(files: Attachment[]): Promise<boolean> {
    const pdfs = files.filter((file) => this.#files.get(file)?.mediaType === PDF);
    if (pdfs.length) await this.#readAsText(pdfs);
    return pdfs.length > 0;
  }

  async #readAsText(pdfs: Attachment[]): Promise<void> {
    for (const file of pdfs) file.reading = undefined;
    const carriers = [...this.#own, ...this.#context, ...this.#wholePast.history.toReversed()].map((entry) => ({
      ...{ id: entry.id ?? "", text: "" },
      attachments: filesOf([entry]).filter((file) => pdfs.includes(file)),
    }));
    await this.#input.readFiles(carriers, [], true);
    for (const file of pdfs) {
      this.#files.delete(file);
      // A link that the provider was to fetch itself has no text to fall back on.
      if (file.reading?.kind === "inline") file.reading = { kind: "unread", ...refusal(1) };
    }
    this.#past = this.#wholePast;
  }

  get #context(): HistoryEntry[] {
    return this.#past.context.map((message) => ({ ...message, role: "context" }));
  }

  #refuse(files: Attachment[], reason: Omit<Extract<Reading, { kind: "unread" }>, "kind">): boolean {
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
