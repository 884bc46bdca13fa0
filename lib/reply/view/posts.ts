import type { TypingChunk } from "../../config/options.ts";
import { defaultTypingStatus } from "../../config/platforms.ts";
import type { Content } from "../../contract/content.ts";
import type { Progress, Task } from "../../contract/page.ts";
import { threadIdOf } from "../../store/keys.ts";
import {
  type AttachedFile,
  allCalls,
  type Call,
  type CallDisplay,
  type CallEvent,
  openRequestsOf,
  type Request,
  type Run,
} from "../../store/run.ts";
import { isUnseen, mayBeSilence } from "../silence.ts";
import { callKey, cardKey, jobCard, requestCards } from "./cards.ts";
import { displayChange } from "./tool-display.ts";
import type { RunView, ViewOptions } from "./view.ts";

const CHUNK_TYPES = { running: "tool-call", result: "tool-result", error: "tool-error" } as const;

/** The tool has done its part, and the job's card tells the rest. */
const asStarted = (task: Task): Task => ({ ...task, title: `Started ${task.title}`, status: "complete" });

/** The steps that share one post, up to the next that has a post of its own after it. */
interface Segment {
  key: string;
  text: string;
  title?: string | undefined;
  tasks: Map<string, Task>;
}

const postOfFile = (file: AttachedFile): [string, Content] => [
  `file-${file.id}`,
  { text: `The file ${file.name} could not be uploaded.`, plain: true, file },
];

function whoDecides({ adapter }: ViewOptions["platform"], { approvers, isConfirmation }: Request): string {
  if (isConfirmation) return "The person who asked";
  if (approvers) return "A named approver";
  return adapter.traits?.defaultApprovers === "managers" ? "A server manager" : "The person who asked";
}

/** Shows a run as a platform's own text, progress and cards. */
export class PostsView implements RunView {
  written = "";
  readonly #options: ViewOptions;
  readonly #run: Run;
  readonly #shownSteps: number;
  #segment: Segment;
  /** The step's text is not shown, as it may yet turn out to say nothing. */
  #isHeld = true;
  #hasEnded = false;
  #status: string | undefined;

  constructor(options: ViewOptions, run: Run) {
    this.#options = options;
    this.#run = run;
    this.#shownSteps = run.paused?.shownSteps ?? 0;
    this.#segment = this.#layOut();
  }

  begin(): void {
    const { placeholder, platform, delivery } = this.#options;
    if (!this.#isHidden) {
      delivery.expect(this.#segment.key, platform.streaming && !this.#run.paused ? placeholder : undefined);
      this.signal({ type: "start", payload: {} });
    }
    if (this.#run.steps.length || this.#run.begun || platform.toolDisplay === "timeline") this.rewind();
  }

  onText = (text: string): void => {
    const { platform, delivery } = this.#options;
    this.written += text;
    if (this.#isHeld) {
      if (mayBeSilence(this.#run, this.written)) return;
      this.#isHeld = false;
      if (platform.streaming) this.#show(this.written, false);
    } else if (platform.streaming) {
      delivery.append(this.#segment.key, text);
    }
    this.signal({ type: "text-delta", payload: { text } });
  };

  rewind = (): void => {
    this.written = this.#run.begun ?? "";
    this.#isHeld = mayBeSilence(this.#run, this.written);
    this.refresh();
  };

  refresh(): void {
    this.#segment = this.#layOut();
    if (this.#options.platform.streaming) this.#show(this.#isHeld ? "" : this.written, false);
  }

  onCall(call: Call, event: CallEvent): void {
    const { text, tasks } = this.#segment;
    this.display(call, displayChange(this.#options, call, event, Boolean(text.trim() || tasks.size)));
    const payload = { toolName: call.toolName, toolCallId: call.toolCallId };
    if (event.kind !== "request") this.signal({ type: CHUNK_TYPES[event.kind], payload });
  }

  display(call: Call, change: Omit<CallDisplay, "turn">): void {
    const turn = this.#options.reference;
    const { files, ...earlier } = call.display ?? {};
    // Files stay on record for the trace, though only the turn that made them shows them.
    call.display = { ...(call.display?.turn === turn && earlier), files, ...change, turn };
    this.refresh();
  }

  end(closing: string | Content): void {
    const { delivery, reference } = this.#options;
    this.#hasEnded = true;
    this.#segment = this.#layOut(true);
    if (typeof closing === "string") this.#show(closing, true, this.#segment, !this.#isWaiting);
    else delivery.set(this.#segment.key, closing, true);
    for (const { turn, ...file } of this.#run.files ?? [])
      if (turn === reference) delivery.set(...postOfFile(file), true);
  }

  pause(): void {
    this.#segment = this.#layOut(true, true);
    this.#show(this.#run.maySkip ? "" : (this.#run.begun ?? ""), true, this.#segment, false);
  }

  signal(chunk: TypingChunk): void {
    const { platform, question, delivery, log } = this.#options;
    if (!platform.typingStatus || this.#isHidden) return;
    try {
      const ctx = { platform: platform.name, threadId: threadIdOf(platform, question), currentStatus: this.#status };
      const status = platform.typingStatus(chunk, ctx);
      if (!status || status === this.#status) return;
      this.#status = status;
      // Words are about to announce themselves, so by default their status waits a moment and is often not needed.
      delivery.showStatus(status, platform.typingStatus === defaultTypingStatus && !chunk.payload.toolName);
    } catch (error) {
      log.debug("typingStatus failed", { error });
    }
  }

  /** Not `paused`, which a run keeps after it has gone on. */
  get #isWaiting(): boolean {
    return openRequestsOf(this.#run).length > 0;
  }

  get #isHidden(): boolean {
    return !this.#hasEnded && isUnseen(this.#run);
  }

  #show(tail: string, final: boolean, { key, text, title, tasks }: Segment = this.#segment, isAnswer = true): void {
    if (this.#isHidden) return;
    const layout = this.#options.platform.toolDisplay === "grouped" || title ? "grouped" : "timeline";
    // A stream's layout is fixed when it starts, which may be before its first task.
    const hasLayout = tasks.size || title || this.#options.platform.toolDisplay === "timeline";
    const progress: Progress | undefined = hasLayout ? { layout, title, tasks: [...tasks.values()] } : undefined;
    this.#options.delivery.set(key, { text: text + tail, progress, isAnswer }, final);
  }

  /** Shows the steps so far, and returns the segment in which the next words go. */
  #layOut(isEnding = false, isPutOff = false): Segment {
    const { platform } = this.#options;
    const left = isEnding ? (isPutOff || this.#isWaiting ? "pending" : "error") : undefined;
    const start = (index: number): Segment => ({
      key: `${this.#options.prefix}answer-${index}`,
      text: "",
      tasks: new Map(),
    });
    const first = Math.max(0, this.#shownSteps - 1);
    let segment = start(first);
    if (this.#isHidden) return segment;
    const { steps } = this.#run;
    for (const [index, step] of steps.entries()) {
      if (index < first) continue;
      const text = index >= this.#shownSteps ? step.text : "";
      const posts = this.#addTo(segment, text, [...this.#providerCalls(index), ...allCalls([step])], left);
      const isAboveItsCard =
        posts.length > 0 && !(index < this.#shownSteps && posts.every(([key]) => key.startsWith("request")));
      const closes = (!platform.streaming && !this.#options.delivery.isScarce) || isAboveItsCard;
      if (closes) {
        const isBusy = !isEnding && [...segment.tasks.values()].some((task) => task.status === "in_progress");
        this.#show("", !isBusy, segment, false);
        segment = start(index + 1);
      }
      for (const [key, content] of posts) this.#options.delivery.set(key, content, true);
    }
    // A provider's own calls come in the middle of a step, whose words go on where they are.
    for (const [key, content] of this.#addTo(segment, "", this.#providerCalls(steps.length), left))
      this.#options.delivery.set(key, content, true);
    return segment;
  }

  #providerCalls(index: number): Call[] {
    return this.#run.providerCalls?.filter(({ step }) => step === index) ?? [];
  }

  /** Adds a step's text and progress to a segment, and returns the posts that its calls have of their own. */
  #addTo(segment: Segment, stepText: string, all: Call[], unfinished: Task["status"] | undefined): [string, Content][] {
    const calls = all.filter((call) => call.display?.turn === this.#options.reference);
    for (const text of [stepText, ...calls.map((call) => call.display?.text)])
      if (text?.trim()) segment.text += `${text}\n\n`;
    for (const { display, output, job } of calls) {
      segment.title = display?.title ?? segment.title;
      // A spinner must not outlive its turn.
      const left = unfinished && !output && { status: unfinished };
      if (display?.task)
        segment.tasks.set(
          display.task.id,
          job?.turn && !output ? asStarted(display.task) : { ...display.task, ...left },
        );
    }
    return calls.flatMap((call) => this.#postsOf(call));
  }

  #postsOf(call: Call): [string, Content][] {
    const { platform, question } = this.#options;
    const { id, request, job, display } = call;
    const hasWaited = job?.turn && job.turn !== this.#options.reference;
    const cards =
      request && !hasWaited
        ? requestCards(call, request, question.threadId, whoDecides(platform, request)).map(
            (card): [string, Content] => [card.panel ? cardKey({ call, request }) : `input-${id}`, card],
          )
        : [];
    const own: [string, Content][] =
      display?.post && !this.#options.delivery.isScarce && (hasWaited || !job?.turn)
        ? [[hasWaited ? `result-${id}` : callKey(call), display.post]]
        : [];
    return [
      ...cards,
      ...(job?.turn ? [[cardKey({ call, request: job }), jobCard(job)] as [string, Content]] : []),
      ...own,
      ...(display?.files ?? []).map(postOfFile),
    ];
  }
}
