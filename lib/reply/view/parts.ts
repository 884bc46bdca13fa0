import type { Content } from "../../contract/content.ts";
import type { ReplyPart, ReplyStatus, ShownReply } from "../../contract/reply.ts";
import { type Call, type CallDisplay, type CallEvent, filesOf, openRequestsOf, type Run } from "../../store/run.ts";
import { partsOf, partsOfSteps } from "../parts.ts";
import type { RunView, ViewOptions } from "./view.ts";

/** Text is stored this soon after it is written, for those who join in mid-stream. */
const STORE_WITHIN_MS = 1000;
/** Postgres rewrites the whole row for each edition, so a long one is stored less often. */
const CHARS_PER_MS = 20;

/** Shows a run as one post that holds its parts, on a platform that lays them out itself. */
export class PartsView implements RunView {
  written = "";
  readonly #options: ViewOptions;
  readonly #run: Run;
  readonly #key: string;
  #thinking = "";
  #delay: string | undefined;
  #reply: ShownReply | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #thinkingTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(options: ViewOptions, run: Run) {
    this.#key = `${options.prefix}reply`;
    this.#options = options;
    this.#run = run;
  }

  begin(): void {
    if (this.#run.steps.length || this.#run.begun) this.rewind();
  }

  onText = (text: string): void => {
    const isFirst = !this.written;
    this.written += text;
    if (!this.#options.platform.streaming || !text) return;
    if (isFirst) this.refresh();
    else this.#options.delivery.append(this.#key, text);
    this.#storeSoon();
  };

  onReasoning = (text: string): void => {
    const { platform, delivery } = this.#options;
    this.#thinking += text;
    if (!platform.streaming) return;
    if (!this.#reply) this.refresh();
    this.#storeSoon();
    this.#thinkingTimer ??= setTimeout(
      () => {
        this.#thinkingTimer = undefined;
        if (this.#reply) this.#show({ ...this.#reply, thinking: this.#thinking }, this.written);
      },
      platform.adapter.style(delivery.place, { plain: false, streaming: true }).updateIntervalMs,
    );
  };

  rewind = (): void => {
    this.written = this.#run.begun ?? "";
    this.#thinking = "";
    this.refresh();
  };

  refresh(): void {
    const { steps, providerCalls } = this.#run;
    const status = steps.length || providerCalls?.length || this.written || this.#thinking ? "streaming" : "pending";
    // Usage is known only at the end.
    const parts = partsOf(this.#run).slice(0, -1);
    this.#show(this.#edition(status, parts), this.#options.platform.streaming ? this.written : "");
  }

  onCall(_call: Call, _event: CallEvent): void {
    this.refresh();
  }

  display(call: Call, { files = call.display?.files }: Omit<CallDisplay, "turn">): void {
    call.display = { files, turn: this.#options.reference };
    this.refresh();
  }

  end(closing: string | Content): void {
    const { contextWindow, reference } = this.#options;
    const run = this.#run;
    const reasoning = [{ type: "reasoning" as const, text: this.#thinking }];
    const parts = partsOf(run, reasoning, contextWindow);
    this.#thinking = "";
    if (typeof closing === "string") {
      const waits = openRequestsOf(run).length > 0;
      this.#show(this.#edition(waits ? "waiting_for_user" : "completed", parts), closing);
    } else {
      const error: ReplyPart = { type: "error", reference };
      this.#show(this.#edition("error", parts.toSpliced(-1, 0, error)), closing.text);
    }
  }

  pause(note: string | undefined): void {
    this.#delay = note;
    this.rewind();
  }

  signal(): void {}

  #storeSoon(): void {
    const sizeMs = (this.written.length + this.#thinking.length) / CHARS_PER_MS;
    this.#timer ??= setTimeout(() => this.refresh(), Math.max(STORE_WITHIN_MS, sizeMs));
  }

  #edition(status: ReplyStatus, parts: ReplyPart[]): ShownReply {
    const { id, agent, asked, requester, steps, paused, providerCalls = [] } = this.#run;
    const shown = paused?.shownSteps ?? 0;
    for (const timer of [this.#timer, this.#thinkingTimer]) clearTimeout(timer);
    this.#timer = this.#thinkingTimer = undefined;
    const before = partsOfSteps(
      steps.slice(0, shown),
      providerCalls.filter(({ step }) => step < shown),
    );
    return {
      ...{ runId: id, reference: this.#options.reference, answers: asked.id, requester: requester.userId },
      ...{ agent, status, parts, thinking: this.#thinking },
      artifacts: filesOf(this.#run),
      delay: this.#delay,
      earlier: before.length
        ? {
            steps: before.flatMap((part) => (part.type === "chain" ? part.steps : [])).length,
            reasonings: before.filter(({ type }) => type === "reasoning").length,
          }
        : undefined,
      edition: (this.#reply?.edition ?? 0) + 1,
    };
  }

  #show(reply: ShownReply, text: string): void {
    const { delivery, isOver } = this.#options;
    const isFinal = reply.status !== "pending" && reply.status !== "streaming";
    // A timer may outlive the turn, or this view's part in it. An ending is kept, as it is stored with the outcome.
    if (!isFinal && (isOver() || this.#hasOtherEnding)) return;
    this.#reply = reply;
    delivery.set(this.#key, { text, reply }, isFinal);
  }

  get #hasOtherEnding(): boolean {
    return Boolean(this.#reply) && this.#options.delivery.isFinal(this.#key);
  }
}
