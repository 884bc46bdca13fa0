import type { Content } from "../contract/content.ts";
import type { Page, Shown, Style } from "../contract/page.ts";
import { clip } from "../support/text.ts";
import { Paginator } from "./paginate.ts";
import { progressText } from "./progress.ts";

const CARD_SUMMARY_CHARS = 300;

export interface SavedPost {
  key: string;
  /** Kept once it is final. */
  content?: Content | undefined;
  shownIds: string[];
  delivered: boolean;
  /** Its message comes from an earlier turn. */
  isAdopted?: boolean | undefined;
}

/** One platform write that brings a post closer to its content. Without a page, the message is to be removed. */
export interface Step {
  post: Post;
  index: number;
  page?: Page | undefined;
  /** The page stands for this file. */
  file?: Content["file"];
  /** An update in mid-stream, which a newer one may replace. */
  optional: boolean;
}

export type StyleFor = (plain: boolean | undefined, live: boolean) => Style;

const isSame = (a: unknown, b: unknown) => a === b || JSON.stringify(a) === JSON.stringify(b);

const matches = (page: Page, shown: Shown | undefined) =>
  shown?.text === page.text &&
  shown.reply === page.reply &&
  !(shown.streaming && page.final) &&
  (!(shown.streaming || shown.progress) || isSame(page.progress, shown.progress));

/** One logical message of a turn: what it should say, and what its platform messages are known to say. */
export class Post {
  readonly key: string;
  readonly isAdopted: boolean | undefined;
  readonly shown: Shown[];
  content: Content = { text: "" };
  final = false;
  /** Shown until there are words. */
  placeholder: string | undefined;
  /** The platform refused it even as plain text, so a notice stands in its place. */
  refused = false;
  hasShownWords = false;
  #delivered = false;
  #wasLive = false;
  #isCardRefused = false;
  #isDisowned = false;
  #plainFrom: number | undefined;
  #heading = "";
  #reserved = 0;
  /** Its stream was taken down to be begun anew, which cannot wait. */
  #isRenewing = false;
  #paginator: Paginator | undefined;
  readonly #styleFor: StyleFor;
  readonly #mayBeRated: boolean;

  constructor(saved: SavedPost, styleFor: StyleFor, mayBeRated = false) {
    this.#mayBeRated = mayBeRated;
    this.key = saved.key;
    this.isAdopted = saved.isAdopted;
    this.shown = saved.shownIds.map((id) => ({ id }));
    this.#styleFor = styleFor;
    if (saved.content) this.replace(saved.content, true);
    this.#delivered = saved.delivered;
  }

  get style(): Style {
    return this.#styleFor(this.content.plain, this.#wasLive);
  }

  append(text: string): void {
    this.content.text += text;
    this.content.isAnswer = true;
    // That of a turn which was put off had been closed.
    this.final = this.#delivered = false;
    this.#wasLive = true;
  }

  replace(content: Content, final: boolean): void {
    if (this.refused) return;
    if (final === this.final && isSame(content, this.content)) return;
    if (content.plain !== this.content.plain || !content.text.startsWith(this.content.text)) this.relayout();
    this.#wasLive ||= !final;
    this.content = { ...content };
    this.final = final;
    this.#delivered = false;
  }

  relayout(): void {
    this.#paginator = undefined;
    this.#plainFrom = undefined;
  }

  /** Forgets what these messages say, so that they are written again. */
  doubt(isSuspect: (shown: Shown) => boolean): void {
    for (const shown of this.shown.filter(isSuspect)) shown.text = undefined;
    this.#delivered = false;
  }

  /** Lets go of an earlier turn's message that cannot be edited, so that a new one is posted. */
  disown(): boolean {
    if (!this.isAdopted || this.#isDisowned) return false;
    this.#isDisowned = true;
    this.shown.length = 0;
    return true;
  }

  /** Falls back one level after the platform refused a page: card, Markdown, plain text, then `notice`. */
  simplify({ index, page, file }: Step, notice: string): boolean {
    // A request without its buttons could only expire, so it gives way to the notice at once.
    if (page?.card || (page?.panel && !page.panel.request) || file) {
      this.#isCardRefused = true;
    } else if (!page?.plain && (this.#plainFrom === undefined || index < this.#plainFrom)) {
      this.#plainFrom = index;
      this.#paginator?.restyleFrom(index, this.#styleFor(true, false));
    } else {
      if (this.refused) return false;
      this.replace({ text: notice, plain: true }, true);
      this.refused = true;
    }
    return true;
  }

  #pages(): Page[] {
    const { text, card, panel, progress, ping, reply, isAnswer } = this.content;
    const { style, final } = this;
    if (reply) return [{ text, plain: style.plain, reply, final }];
    if ((card || panel) && !this.#isCardRefused) {
      const summary = this.#styleFor(true, false).format(clip(text, CARD_SUMMARY_CHARS), false);
      return [{ text: summary, plain: true, card, panel, final: true }];
    }
    if (!final && style.grows === "never") return [];
    const hasProgress = Boolean(progress?.tasks.length || progress?.title);
    if (!final && !text.trim() && !hasProgress) {
      const waits = this.placeholder && !this.shown.length && this.#styleFor(this.content.plain, true).grows === "edit";
      return waits ? [{ text: style.format(this.placeholder ?? "", false), plain: style.plain, final: false }] : [];
    }
    // A native stream shows progress itself. Anywhere else it heads the text.
    const isNative = style.grows === "stream" && this.#plainFrom !== 0;
    const heading = progress && hasProgress && !isNative ? `${progressText(progress)}\n\n` : "";
    const reserved = (progress && isNative && style.roomFor?.(progress)) || 0;
    if (heading !== this.#heading || reserved !== this.#reserved) this.#paginator = undefined;
    this.#heading = heading;
    this.#reserved = reserved;
    this.#paginator ??= new Paginator(this.#plainFrom === undefined ? style : this.#styleFor(true, false), reserved);
    const pages = this.#paginator.pages(heading + text, !final);
    if (ping && pages[0]) pages[0] = { ...pages[0], ping };
    if (progress && isNative && (hasProgress || pages[0])) {
      const standIn = style.format(progressText(progress), false);
      pages[0] = { ...(pages[0] ?? { text: "", plain: false, final }), progress, progressText: standIn };
    }
    const last = pages.at(-1);
    // The platform may have refused the buttons, so the simplest form has none.
    const isRateable = this.#mayBeRated && isAnswer && Boolean(text.trim()) && this.#plainFrom === undefined;
    if (last && isRateable) pages[pages.length - 1] = { ...last, isRateable };
    return pages;
  }

  /** When its open stream must give way to a new one. */
  get renewAt(): number | undefined {
    const last = this.shown.at(-1);
    return last?.streaming && !this.final ? last.renewAt : undefined;
  }

  nextStep(): Step | undefined {
    if (this.#delivered) return undefined;
    const { file, text } = this.content;
    if (file && !this.#isCardRefused) {
      this.#delivered = this.shown.length > 0;
      return this.#delivered
        ? undefined
        : { post: this, index: 0, page: { text, plain: true, final: true }, file, optional: false };
    }
    const pages = this.#pages();
    const index = pages.findIndex((page, at) => !matches(page, this.shown[at]));
    const page = pages[index];
    const last = this.shown.length - 1;
    const isOld = Date.now() >= (this.renewAt ?? Infinity) && !pages[last]?.final && (!page || index >= last);
    this.#isRenewing = isOld || (this.#isRenewing && index > last);
    if (isOld) return { post: this, index: last, optional: false };
    const canWait = !this.#isRenewing && (this.hasShownWords || (this.shown.length > 0 && !text.trim()));
    if (page) return { post: this, index, page, optional: !page.final && canWait };
    if (!this.final) return undefined;
    if (this.shown.length > pages.length) return { post: this, index: this.shown.length - 1, optional: false };
    this.#delivered = true;
    return undefined;
  }

  /** `isProvisional`: whoever resumes it must deliver it again. */
  save(isProvisional: boolean): SavedPost {
    const shownIds = this.shown.map(({ id }) => id);
    return {
      key: this.key,
      content: this.final ? this.content : undefined,
      shownIds,
      delivered: this.#delivered && !isProvisional,
      isAdopted: this.isAdopted,
    };
  }
}
