import type { Schedules } from "../../schedules/index.ts";
import { untilStored } from "../../support/time.ts";
import type { Turn } from "../claim.ts";
import type { Outcome } from "../outcome.ts";

const KEY = "event";

/** The title may come from outside, so it is plain text, and no prompt takes it for the bot's own answer. */
export async function openThread({ schedules }: { schedules: Schedules }, turn: Turn): Promise<Outcome> {
  const { platform, question, delivery, journal, host, signal, log } = turn;
  if (!delivery.isFinal(KEY)) delivery.set(KEY, { text: question.proactive?.post ?? "", plain: true }, true);
  await delivery.settled();
  // A successor must keep this very message, as the thread hangs under it.
  await journal.commit();
  const start = async () => (await schedules.triggers()).startWork(platform, question, delivery.firstIdOf(KEY), host);
  await untilStored("A trigger's work was not started", start, signal, log);
  return { status: "answered", hideQuestion: true };
}
