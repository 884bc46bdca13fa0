import type { Content } from "../contract/content.ts";
import { PlatformError, troubleOf } from "../contract/errors.ts";
import type { Place } from "../contract/message.ts";
import { backoffMs, sleep, unlessAborted } from "../support/time.ts";
import { Pace } from "./pace.ts";
import { Post, type SavedPost, type Step } from "./post.ts";
import { Surface, type SurfaceOptions } from "./surface.ts";
import { Typing } from "./typing.ts";

/** How long a finished reply holds its process while the platform is failing, before it is put off. */
const PATIENCE_MS = 60_000;
/** More steps than this on one unchanged page mean that the platform will never show it. */
const MAX_STEPS_FOR_A_PAGE = 8;
/** A timer may fire a moment before the clock shows its time. */
const TIMER_SLACK_MS = 50;

export interface SavedDelivery {
  place?: Place | undefined;
  posts: SavedPost[];
  /** The turn's messages that no post has taken yet. */
  spareIds?: string[] | undefined;
  /** The turn had no message but those of its posts. */
  isComplete?: boolean | undefined;
  /** All of those were finished, so there is nothing to ask the platform. */
  isAtRest?: boolean | undefined;
}

export interface DeliveryOptions extends SurfaceOptions {
  plain: boolean;
  /** People may rate answers. */
  feedback?: boolean;
  updateIntervalMs?: number | undefined;
  /** Replaces text that the platform refuses in every form. */
  refusalNotice: string;
  /** Left out for a turn's first attempt. */
  saved?: SavedDelivery | undefined;
  /** The previous owner did not let go, so it may have written more than it saved. */
  isContested?: boolean;
  /** Until this `performance.now()`, a write of an ousted owner may still land. */
  lateWritesUntil?: number | undefined;
  signal: AbortSignal;
  /** How long a lasting refusal may be held back. */
  unseenMs?: number;
  liveReplies?(): number;
  /** Something worth recording has changed. */
  onChange?(): void;
  /** Resolves once what `save` gives is stored. */
  storeNow?(): Promise<void>;
  /** The platform has taken some of a post's words. */
  onWords?(): void;
  /** The platform is failing, and will be tried again. */
  onSetback?(): void;
  onFailure(error: Undeliverable | Postponed): void;
}

export class Undeliverable extends Error {
  override name = "Undeliverable";
}

export class Postponed extends Error {
  override name = "Postponed";
  retryAfterMs = 0;
}

interface Action {
  step?: Step;
  run(): Promise<void>;
}

/**
 * Makes the platform show a turn's posts, given what it is known to show already.
 * Streaming, retrying and resuming are all this one loop.
 */
export class Delivery {
  /** The last status stays up after the turn. */
  keepsStatus = false;
  readonly #options: DeliveryOptions;
  readonly #posts = new Map<string, Post>();
  readonly #surface: Surface;
  readonly #pace: Pace;
  readonly #typing: Typing;
  #loop: Promise<void> | undefined;
  #endNap: (() => void) | undefined;
  #renewal: ReturnType<typeof setTimeout> | undefined;
  #refusal: { error: Undeliverable; timer: ReturnType<typeof setTimeout> } | undefined;
  #isExpected = false;
  #isClosing = false;
  #needsLastLook = false;
  #lateWritesUntil: number | undefined;
  #failures = 0;
  #failingSince = 0;
  #repeats = { id: "", count: 0 };

  constructor(options: DeliveryOptions) {
    this.#options = options;
    const { saved, isContested, lateWritesUntil } = options;
    const hasUnrecorded = saved && (isContested || !saved.isComplete);
    const calmAt = Date.now() + Math.max(0, (lateWritesUntil ?? 0) - performance.now());
    this.#surface = new Surface(options, saved?.place, hasUnrecorded ? calmAt : undefined);
    this.#surface.isInDoubt = this.#needsLastLook = Boolean(saved && (hasUnrecorded || !saved.isAtRest));
    this.#surface.spares = saved?.spareIds?.map((id) => ({ id })) ?? [];
    this.#lateWritesUntil = lateWritesUntil;
    this.#pace = new Pace(options.updateIntervalMs, options.liveReplies ?? (() => 1));
    this.#typing = new Typing(options.adapter.lifecycle?.typing, options.log, async () => {
      await options.mayWrite?.();
      if (!this.#surface.isOpen) await this.#loop;
      return this.#surface.place;
    });
    for (const post of saved?.posts ?? []) this.#add(post);
    if (saved) this.wasStored(saved);
  }

  /** Words are on their way: readies the place beside the model request. */
  expect(key: string, placeholder: string | undefined): void {
    this.#isExpected = true;
    if (placeholder) this.#post(key).placeholder = placeholder;
    this.#wake(true);
  }

  showStatus(status: string, afterGrace: boolean): void {
    if (!this.#refusal) this.#typing.show(status, afterGrace);
  }

  /** Makes messages of an earlier turn the first of this post, so that setting the post edits them. */
  adopt(key: string, ...shownIds: string[]): void {
    if (!this.#posts.has(key)) this.#add({ key, shownIds, delivered: true, isAdopted: true });
  }

  firstIdOf = (key: string): string | undefined => this.#posts.get(key)?.shown[0]?.id;

  /** Messages here cannot be edited, and there may be few to spend. */
  get isScarce(): boolean {
    return this.#options.adapter.style(this.place, { plain: false, streaming: false }).grows === "never";
  }

  get place(): Place {
    return this.#surface.place;
  }

  append(key: string, text: string): void {
    const post = this.#post(key);
    if (post.refused) return;
    post.append(text);
    this.#wake(false, true);
  }

  set(key: string, content: Content, final: boolean): void {
    this.#post(key).replace(content, final);
    this.#wake(final);
  }

  /** Takes a post down, if there is one. */
  withdraw(key: string): void {
    if (this.#posts.has(key)) this.set(key, { text: "" }, true);
  }

  isFinal = (key: string): boolean => this.#posts.get(key)?.final ?? false;

  get wasRefused(): boolean {
    return this.#all.some((post) => post.refused);
  }

  get shownIds(): string[] {
    return this.#all.flatMap((post) => post.shown.map(({ id }) => id));
  }

  /** The messages that show the answer as text, or as much of it as the platform has taken. */
  get answerIds(): string[] {
    const posts = this.#all.filter(({ content }) => content.isAnswer && !content.reply);
    return posts.flatMap((post) => post.shown.map(({ id }) => id));
  }

  save(): SavedDelivery {
    const { spares } = this.#surface;
    return {
      place: this.#surface.isOpen ? this.#surface.place : undefined,
      posts: this.#all.map((post) => post.save(this.#lateWritesUntil !== undefined && !this.isScarce)),
      spareIds: spares.length ? spares.map(({ id }) => id) : undefined,
      isComplete: this.#surface.ownership.knowsAll && !spares.length,
      isAtRest: this.#isAtRest || undefined,
    };
  }

  wasStored({ posts }: SavedDelivery): void {
    this.#surface.recordedIds = posts.flatMap(({ shownIds }) => shownIds);
  }

  /** Resolves when the platform shows all that was set so far. */
  async settled(): Promise<void> {
    await unlessAborted(this.idle(), this.#options.signal);
    this.failIfRefused();
    this.#options.signal.throwIfAborted();
  }

  /** A lasting refusal is held back until here, which lets the model finish the step that it is writing. */
  failIfRefused(): void {
    if (!this.#refusal) return;
    clearTimeout(this.#refusal.timer);
    this.#options.onFailure(this.#refusal.error);
  }

  /** Resolves when no call is under way. */
  async idle(): Promise<void> {
    while (this.#loop) await this.#loop;
  }

  /** Delivers what is final, and takes down what is not. */
  async close(): Promise<void> {
    this.#isClosing = true;
    for (const post of this.#all) if (!post.final) post.replace({ text: "" }, true);
    this.#wake(true);
    await this.settled();
    await this.#typing.stop(this.keepsStatus);
    if (this.#lateWritesUntil !== undefined) await this.#outlastLateWrites(this.#lateWritesUntil);
    if (this.#isSilent) await this.#options.adapter.lifecycle?.dismiss?.(this.#surface.place).catch(() => {});
  }

  /** Resolves when all is shown, and no sign says that more is being written. */
  async rest(): Promise<void> {
    await this.settled();
    await this.#typing.stop(false);
  }

  abandon(): void {
    this.#typing.pause();
    this.#endNap?.();
    clearTimeout(this.#renewal);
    clearTimeout(this.#refusal?.timer);
  }

  /** Platforms give back other text than they were sent, so a late edit cannot be seen, only overwritten. */
  async #outlastLateWrites(until: number): Promise<void> {
    const { signal, log } = this.#options;
    await sleep(Math.max(0, until - performance.now()), signal);
    this.#lateWritesUntil = undefined;
    this.#surface.isInDoubt = true;
    if (!this.isScarce) for (const post of this.#all) post.doubt(({ id }) => !this.#surface.settledIds.has(id));
    this.#wake(true);
    await unlessAborted(this.idle(), signal);
    signal.throwIfAborted();
    // The reply was shown whole, and stays so if the platform has closed its door since.
    if (!this.#refusal) return;
    clearTimeout(this.#refusal.timer);
    log.warn("The pages of an earlier attempt could not be written again", { error: this.#refusal.error });
  }

  get #isAtRest(): boolean {
    const isSure = !this.#loop && !this.#needsLastLook && !this.#surface.isInDoubt && !this.#surface.discarded.length;
    return isSure && this.#all.every((post) => post.final && !post.nextStep());
  }

  /** The turn has no message of its own yet. */
  get #isSilent(): boolean {
    return !this.#surface.spares.length && this.#all.every((post) => post.isAdopted || !post.shown.length);
  }

  get #all(): Post[] {
    return [...this.#posts.values()];
  }

  #post(key: string): Post {
    return this.#posts.get(key) ?? this.#add({ key, shownIds: [], delivered: false });
  }

  #add(saved: SavedPost): Post {
    const { adapter, plain: plainByDefault } = this.#options;
    const styleFor = (plain: boolean | undefined, streaming: boolean) =>
      adapter.style(this.#surface.place, { plain: plain ?? plainByDefault, streaming });
    const post = new Post(saved, styleFor, this.#options.feedback);
    this.#posts.set(post.key, post);
    return post;
  }

  #wake(isUrgent: boolean, mayGather = false): void {
    if (isUrgent) this.#endNap?.();
    if (!this.#refusal) this.#loop ??= this.#run(mayGather);
  }

  async #run(mayGather: boolean): Promise<void> {
    const { signal, onFailure } = this.#options;
    // Lets the caller record the loop first, and text that arrives in one burst go out together.
    await (mayGather ? this.#nap(0) : undefined);
    try {
      for (let action = this.#next(); action && !signal.aborted; action = this.#next()) {
        const waitMs = action.step?.optional ? this.#pace.waitMs(action.step.post.style) : 0;
        if (waitMs > 0) await this.#nap(waitMs);
        else await this.#attempt(action);
      }
    } catch (error) {
      if (error instanceof Postponed) return onFailure(error);
      if (signal.aborted) return;
      this.#typing.pause();
      this.#refusal = {
        error: new Undeliverable("The platform refused the reply", { cause: error }),
        timer: setTimeout(() => this.failIfRefused(), this.#options.unseenMs ?? 0),
      };
    } finally {
      this.#loop = undefined;
    }
  }

  #next(): Action | undefined {
    const surface = this.#surface;
    const steps = this.#all.flatMap((post) => post.nextStep() ?? []).filter((each) => !surface.mustWait(each));
    const needed = steps.filter((each) => !each.optional);
    // Nothing is removed before what replaces it is there.
    const step = needed.find((each) => each.page) ?? needed[0] ?? steps[0];
    if (!surface.isOpen) {
      const isNeeded = step || this.#isExpected;
      return isNeeded ? { run: () => this.#open() } : undefined;
    }
    if (surface.isInDoubt) return { run: () => this.#survey() };
    if (step) return { step, run: () => this.#write(step) };
    if (!this.#isClosing) return undefined;
    // A write that timed out, or came from the previous owner, may have landed after the first look.
    if (this.#needsLastLook) {
      return {
        run: async () => {
          await this.#survey();
          this.#needsLastLook = false;
        },
      };
    }
    const leftovers = surface.discarded.length ? surface.discarded : surface.spares;
    const leftover = leftovers.at(-1);
    return leftover && { run: () => surface.remove(leftover).then(() => void leftovers.pop()) };
  }

  async #open(): Promise<void> {
    const { onChange, storeNow } = this.#options;
    await this.#surface.open();
    await (this.place.isMakeshift ? storeNow : onChange)?.();
  }

  async #survey(): Promise<void> {
    await this.#surface.survey(this.#all);
    // Being open may be all that shows a stream to be this turn's, and the next write closes it.
    if (this.#surface.spares.some(({ streaming }) => streaming)) await this.#options.storeNow?.();
  }

  async #write(step: Step): Promise<void> {
    const { post, index, page } = step;
    const before = post.shown[index];
    const hasWords = Boolean(post.content.text.trim());
    if (hasWords) this.#typing.pause();
    this.#pace.wrote();
    await this.#surface.write(step, this.#isSilent);
    const after = post.shown[index];
    if (hasWords && after?.text === page?.text) post.hasShownWords = true;
    if (hasWords && after?.text) this.#options.onWords?.();
    if (after?.id !== before?.id) this.#options.onChange?.();
    this.#countStep(step);
    this.#wakeForRenewal();
  }

  /** A stream grows old during a long tool call too, when nothing else is written. */
  #wakeForRenewal(): void {
    clearTimeout(this.#renewal);
    const waits = this.#all.map(({ renewAt = 0 }) => renewAt - Date.now()).filter((ms) => ms > 0);
    if (!waits.length || this.#options.signal.aborted) return;
    this.#renewal = setTimeout(() => this.#wake(true), Math.min(...waits) + TIMER_SLACK_MS);
  }

  #countStep({ post, index, page }: Step): void {
    const { text, plain, progress, reply } = page ?? {};
    const id = JSON.stringify([post.key, index, text?.length, plain, progress, reply?.edition, reply?.thinking.length]);
    this.#repeats = { id, count: id === this.#repeats.id ? this.#repeats.count + 1 : 1 };
    if (this.#repeats.count <= MAX_STEPS_FOR_A_PAGE) return;
    throw new PlatformError("The platform keeps losing a page", { kind: "forbidden" });
  }

  async #attempt({ step, run }: Action): Promise<void> {
    try {
      await run();
      this.#failures = 0;
    } catch (error) {
      if (!this.#options.signal.aborted) await this.#recover(error, step);
    }
  }

  async #recover(error: unknown, step: Step | undefined): Promise<void> {
    const { log, refusalNotice, onChange } = this.#options;
    const trouble = troubleOf(error);
    log[trouble.kind === "limited" ? "debug" : "warn"]("A platform call failed", { trouble: trouble.kind, error });
    switch (trouble.kind) {
      case "limited":
        this.#pace.wasLimited(trouble.retryAfterMs);
        return step?.optional ? undefined : this.#waitToRetry(trouble.retryAfterMs, error);
      case "uncertain":
        this.#needsLastLook ||= this.#surface.isInDoubt;
        return this.#waitToRetry(backoffMs(this.#failures + 1), error);
      case "moved":
        this.#surface.place = trouble.place;
        for (const post of this.#all) post.relayout();
        if (step) this.#countStep(step);
        return onChange?.();
      case "gone":
        // Where edits are refused, each update would leave another copy.
        this.#pace.wasLimited(0);
        if (step) return this.#countStep(step);
        break;
      default:
        if (step?.post.disown()) return;
        if (trouble.kind === "rejected" && step?.post.simplify(step, refusalNotice)) return;
    }
    throw error;
  }

  async #waitToRetry(waitMs: number, cause: unknown): Promise<void> {
    if (this.#failures++ === 0) this.#failingSince = performance.now();
    this.#options.onSetback?.();
    const retryAt = performance.now() + waitMs;
    while (performance.now() < retryAt && !this.#options.signal.aborted) {
      if (this.#isClosing && retryAt - this.#failingSince > PATIENCE_MS) {
        const postponed = new Postponed("The platform is not taking writes", { cause });
        throw Object.assign(postponed, { retryAfterMs: retryAt - performance.now() });
      }
      await this.#nap(retryAt - performance.now());
    }
  }

  #nap(ms: number): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(() => this.#endNap?.(), Math.ceil(ms));
      this.#endNap = () => {
        clearTimeout(timer);
        this.#endNap = undefined;
        resolve();
      };
    });
  }
}
