import type { Context, DefaultHandler, Handler } from "../../config/options.ts";
import { idOf } from "../../files/id.ts";
import { TimeoutError } from "../../support/time.ts";
import type { Handoff } from "../checkpoint.ts";
import type { Turn } from "../claim.ts";
import type { Outcome } from "../outcome.ts";
import { type ContextParts, openContext, ownCode } from "./context.ts";
import { handled, messageOf, threadOf } from "./thread.ts";

/**
 * Runs a custom handler, whose posts are kept under `key`. `byDefault` answers as the bot would without it, and has
 * concluded the turn when it returns.
 */
export async function runHandler(
  parts: ContextParts,
  turn: Turn,
  handler: Handler,
  key: string,
  byDefault: (context: Context, handoff: Handoff) => Promise<Outcome>,
): Promise<Outcome> {
  const { question, streams, signal, workSignal, log } = turn;
  let answering: Promise<Outcome> | undefined;
  let isOver = false;

  const thread = threadOf(parts, turn, key);
  const context = await openContext(parts, turn, thread);
  const received = { ...messageOf(turn), attachments: [...question.attachments] };

  async function passOn({ text: given, attachments }: Parameters<DefaultHandler>[1] = {}): Promise<Outcome> {
    const text = typeof given === "string" && given !== question.text ? given : undefined;
    const kept = (attachments ?? received.attachments).map(idOf);
    const withheld = question.attachments.map(idOf).filter((id) => !kept.includes(id));
    return byDefault(context, {
      text,
      requestContext: [...context.requestContext],
      ...(withheld.length > 0 && { withheld }),
    });
  }
  const defaultHandler: DefaultHandler = (_thread, message) => {
    if (isOver) return handled(Promise.reject(new Error("defaultHandler was called after its handler had ended.")));
    answering ??= passOn(message ?? undefined);
    return handled(answering.then(() => {}));
  };

  const running = handled((async () => handler(thread, received, defaultHandler, context))());
  const ended = () => ownCode("The handler", running, signal);
  try {
    await ended().catch(async (error: unknown) => {
      if (!(error instanceof TimeoutError && (answering || streams.count))) throw error;
      await Promise.all([answering, streams.settled()]);
      await ended();
    });
  } catch (error) {
    isOver = true;
    if (!answering) throw error;
    const outcome = await answering;
    signal.throwIfAborted();
    log.error("A handler failed after the agent had answered", { error });
    return outcome;
  }
  isOver = true;
  if (answering) return answering;
  // A stream that broke off is taken down, so the person needs a reason unless the handler has posted since.
  const broken = await streams.settled();
  if (broken) throw broken.reason;
  // A message that never reached the agent stays out of its later prompts too, unless a stream has answered it.
  return { status: workSignal.aborted && streams.count ? "stopped" : "answered", hideQuestion: true };
}
