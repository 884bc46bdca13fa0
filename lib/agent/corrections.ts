import type { ModelMessage } from "ai";
import type { ToolCallDetail } from "../contract/reply.ts";
import type { CorrectedRun, Correction } from "../store/corrections.ts";
import {
  allCalls,
  type Call,
  type CallEvent,
  callerOf,
  hasFailed,
  openRequestsOf,
  type Request,
  type ToolStep,
} from "../store/run.ts";
import { inKeyOrder, keyOrderOf } from "../support/key-order.ts";

const NOT_RUN =
  "Not run: the person has written again since you decided on this. If their words follow, call it again only if it still fits them. If none do, say that it has not run.";
const SHOWN = "Not run, as a newer message came first.";
const STILL_APPROVED = "It was approved, and the same call needs no second approval.";
const FOR_DELEGATE: ModelMessage = {
  role: "user",
  content: "The person behind your task wrote that just now. Follow it where it changes your task, and leave the rest.",
};

/** What the turn does for its run's corrections. */
export interface CorrectionSource {
  /** The last checkpoint found a message that the run has not read. */
  hasUnread(): boolean;
  /** One of those may be a correction that overtakes calls. */
  mayHaveOne(): boolean;
  /** Judges those messages, and adds the corrections among them to the run. False if one could not be judged. */
  take(): Promise<boolean>;
  /** With its files. */
  messagesOf(correction: Correction): ModelMessage[];
  /** Gives up the corrections' files. False if there were none. */
  shed(): boolean;
}

type TurnOfRun = {
  run: CorrectedRun;
  checkpoint(): Promise<void>;
  onCall(call: Call, event: CallEvent): void;
  recordCall(detail: ToolCallDetail): Promise<void>;
};

/** The ids of calls and of sub-agents' frames begin with that of the frame above them. */
const isReadFor = (id: string, { readAfter }: Correction) =>
  Object.keys(readAfter).some((frame) => id === frame || id.startsWith(`${frame}-`));

const isSameJson = (a: unknown, b: unknown) => JSON.stringify(inKeyOrder(a, keyOrderOf(b))) === JSON.stringify(b);

/** Gives a run's agents what its requester writes meanwhile, and keeps calls from acting on what that has overtaken. */
export class Corrections {
  readonly #run: CorrectedRun;
  readonly #turn: TurnOfRun;
  readonly #source: CorrectionSource;
  readonly #held = new Set<Call>();
  #lastTake: Promise<unknown> = Promise.resolve();

  constructor(turn: TurnOfRun, source: CorrectionSource) {
    this.#run = turn.run;
    this.#turn = turn;
    this.#source = source;
  }

  /** Whether a frame, or the one that made a call, has yet to read one that has joined the run. */
  isBehind = (id: string): boolean =>
    this.#run.corrections?.some((each) => !each.isAside && !isReadFor(id, each)) ?? false;

  /** True if the call must not go ahead now. It is then left without an output, for `settleHeld`. */
  holds(call: Call): boolean {
    if (this.#source.mayHaveOne() || this.isBehind(call.id)) this.#held.add(call);
    return this.#held.has(call);
  }

  /** Records that a side effect begins. False if it is held, as that same checkpoint tells who has written. */
  async start(call: Call): Promise<boolean> {
    if (this.holds(call)) return false;
    call.started = true;
    await this.#turn.checkpoint().catch((error: unknown) => {
      call.started = false;
      throw error;
    });
    call.started = !this.holds(call);
    return call.started;
  }

  /** Turns down those of the calls that a correction has overtaken, and returns those that were held for nothing. */
  async settleHeld(calls: Call[]): Promise<Call[]> {
    const held = calls.filter((call) => this.#held.delete(call));
    if (!held.length) return held;
    // They are on record as started, which a crash would turn into a doubt.
    await this.#turn.checkpoint();
    if ((await this.#take()) && !held.some(({ id }) => this.isBehind(id))) return held;
    await this.#turnDown(held);
    return [];
  }

  /** Before a frame's next model call. */
  async catchUp(frameId: string, steps: ToolStep[]): Promise<void> {
    const isJudged = !this.#source.hasUnread() || (await this.#take()) || !this.#source.mayHaveOne();
    const unread = this.#run.corrections?.filter((each) => !isReadFor(frameId, each)) ?? [];
    for (const { readAfter } of unread) readAfter[frameId] = steps.length;
    if (isJudged && unread.every(({ isAside }) => isAside)) return;
    // That request would let the provider run these.
    const approved = steps.at(-1)?.calls.filter((call) => call.approvalId && !call.isApprovalSent && !hasFailed(call));
    if (approved?.length) await this.#turnDown(approved);
  }

  /** What a frame read after so many steps. */
  readAfter(frameId: string, steps: number): ModelMessage[] {
    const read = this.#run.corrections?.filter(({ readAfter }) => readAfter[frameId] === steps) ?? [];
    const messages = read.flatMap((each) => this.#source.messagesOf(each));
    return frameId !== this.#run.id && read.some(({ isAside }) => !isAside) ? [...messages, FOR_DELEGATE] : messages;
  }

  shed = (): boolean => this.#source.shed();

  /** The approval of the same call, if a correction overtook that. It is good for one run of the tool. */
  approvalFor(call: Call, isRepeat = false): Request | undefined {
    const run = this.#run;
    const spare = run.spareApprovals ?? {};
    const earlier = allCalls(run.steps).find(
      (each) =>
        (spare[each.id] === "" || spare[each.id] === call.id) &&
        each.toolName === call.toolName &&
        isSameJson(each.input, call.input) &&
        callerOf(run, each) === callerOf(run, call) &&
        (!isRepeat || each.request?.isRepeat),
    );
    if (earlier) spare[earlier.id] = call.id;
    return earlier?.request;
  }

  /** A run that is about to wait takes none, as their answer would have to wait with it. They get turns of their own. */
  #take(): Promise<boolean> {
    const taking = this.#lastTake.then(() => !openRequestsOf(this.#run).length && this.#source.take());
    this.#lastTake = taking.catch(() => {});
    return taking;
  }

  async #turnDown(calls: Call[]): Promise<void> {
    const recording = calls.map((call) => {
      const spare = this.#run.spareApprovals ?? {};
      const approved =
        call.request?.status === "approved" ? call.id : Object.keys(spare).find((id) => spare[id] === call.id);
      if (approved) this.#run.spareApprovals = { ...spare, [approved]: "" };
      const raw = approved ? `${NOT_RUN} ${STILL_APPROVED}` : NOT_RUN;
      const { id, toolName, input, output } = Object.assign(call, {
        started: false,
        isRefused: true,
        output: { type: "error-text", value: raw } as const,
      });
      this.#turn.onCall(call, { kind: "error", error: new Error(SHOWN), durationMs: 0 });
      return this.#turn.recordCall({ id, toolName, input, output, raw, durationMs: 0 });
    });
    await Promise.all([this.#turn.checkpoint(), ...recording]);
  }
}
