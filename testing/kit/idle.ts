import type { Bot } from "../../lib/bot.ts";
import { sleep } from "../../lib/support/time.ts";

const POLL_MS = 5;
const MAX_LANES = 1000;

/** A lane that waits for a person stays open until the request expires, but is neither running nor due. */
async function isBusy({ turns, store }: Bot): Promise<boolean> {
  if (turns.countRunning()) return true;
  return (await store.openLanes(MAX_LANES)).some(({ silentMs, dueInMs }) => silentMs !== null || dueInMs <= 0);
}

export async function untilIdle(bot: Bot, timeoutMs: number, closed: AbortSignal): Promise<void> {
  const deadline = performance.now() + timeoutMs;
  while (await isBusy(bot)) {
    if (performance.now() > deadline) {
      throw new Error(
        `The bot's turn had not ended after ${timeoutMs} ms. Look for a handler, tool or model step that hangs, or raise timeoutMs.`,
      );
    }
    await sleep(POLL_MS, closed);
  }
}
