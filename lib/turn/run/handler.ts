import type { Context, DefaultHandler, Handler } from "../../config/options.ts";
import { TimeoutError, unlessAborted, within } from "../../support/time.ts";
import { decide } from "../outcome.ts";
import { handled, messageOf } from "./thread.ts";
import { HANDLER_TIMEOUT_MS, type Turn } from "../claim.ts";

export const ownCode = <T>({ signal }: Turn, what: string, work: Promise<T>): Promise<T> =>
  unlessAborted(within(HANDLER_TIMEOUT_MS, what, work), signal);

/** Runs a custom handler, whose `defaultHandler` is `byDefault`. */
export async function runHandler(turn: Turn, handler: Handler, context: Context, byDefault: () => Promise<void>) {
  const { journal, question } = turn;
  let answering: Promise<void> | undefined;
  let isOver = false;

  const handOff: DefaultHandler = async (_thread, message) => {
    const text = typeof message?.text === "string" && message.text !== question.text ? message.text : undefined;
    journal.state.handoff = { text, requestContext: [...context.requestContext] };
    await journal.commit();
    await byDefault();
  };
  const defaultHandler: DefaultHandler = (...args) => {
    if (isOver) return handled(Promise.reject(new Error("defaultHandler was called after its handler had ended.")));
    answering ??= handled(handOff(...args));
    return answering;
  };

  const running = handled((async () => handler(context.thread, messageOf(turn), defaultHandler, context))());
  const ended = () => ownCode(turn, "The handler", running);
  try {
    await ended().catch(async (error: unknown) => {
      if (!(error instanceof TimeoutError && (answering || turn.streams.length))) throw error;
      await Promise.all([answering, ...turn.streams.map(({ shown }) => shown)]);
      await ended();
    });
  } finally {
    isOver = true;
    await answering;
  }
  const streams = await Promise.allSettled(turn.streams.map(({ shown }) => shown));
  if (answering) return;
  // A stream that broke off is taken down, so the person needs a reason unless the handler has posted since.
  const last = streams.at(-1);
  if (last?.status === "rejected" && !turn.streams.at(-1)?.isFollowed) throw last.reason;
  // A message that never reached the agent stays out of its later prompts too, unless a stream has answered it.
  decide(turn, { status: turn.workSignal.aborted && turn.streams.length ? "stopped" : "answered", hideQuestion: true });
}
