import type { LanguageModelStreamPart } from "ai";
import { OverTime } from "../../model/error.ts";
import { TimeoutError } from "../../support/time.ts";

/** How many times as long a model may work unseen as it may be silent. */
const UNSEEN_WORK = 10;

export interface CallLimits {
  /** The longest silence that is waited out. */
  silenceMs: number;
  /** The same before the first output. */
  firstMs?: number | undefined;
  totalMs?: number | undefined;
}

/**
 * Tells a model that hangs from one that thinks. Current models reason for minutes without a word: Anthropic's send
 * pings meanwhile, and OpenAI's only open a block of reasoning, or a call of one of their own tools.
 */
export class Watchdog {
  readonly #limits: CallLimits;
  readonly #onTimeout: (error: TimeoutError) => void;
  readonly #startedAt = performance.now();
  #heardAt = this.#startedAt;
  #outputAt: number | undefined;
  #isAtWork = false;
  #pings = false;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(limits: CallLimits, onTimeout: (error: TimeoutError) => void) {
    this.#limits = limits;
    this.#onTimeout = onTimeout;
    this.#check();
  }

  hear(part: LanguageModelStreamPart): void {
    this.#heardAt = performance.now();
    if (part.type === "ping") this.#pings = true;
    if (part.type === "ping" || part.type === "custom" || part.type.startsWith("model-call")) return;
    this.#outputAt = this.#heardAt;
    this.#isAtWork =
      part.type.startsWith("reasoning") || ("providerExecuted" in part && part.providerExecuted === true);
  }

  stop(): void {
    clearTimeout(this.#timer);
  }

  #check(): void {
    const { silenceMs, firstMs = silenceMs, totalMs = Infinity } = this.#limits;
    const allowedMs = this.#outputAt === undefined ? firstMs : silenceMs;
    const silentUntil = this.#isAtWork && !this.#pings ? Infinity : this.#heardAt + allowedMs;
    const unseenUntil = (this.#outputAt ?? this.#startedAt) + UNSEEN_WORK * allowedMs;
    const now = performance.now();
    const leftMs = Math.min(silentUntil, unseenUntil, this.#startedAt + totalMs) - now;
    if (leftMs > 0) this.#timer = setTimeout(() => this.#check(), Math.min(leftMs, silenceMs));
    else if (now >= this.#startedAt + totalMs) this.#onTimeout(new OverTime("The agent's timeout has passed"));
    else
      this.#onTimeout(
        new TimeoutError(`The model was silent for ${silentUntil > now ? UNSEEN_WORK * allowedMs : allowedMs} ms`),
      );
  }
}
