import type { Adapter } from "../contract/adapter.ts";
import type { Target } from "../contract/directory.ts";
import { rateLimitWaitMs } from "../contract/errors.ts";
import { retrying } from "../support/time.ts";

const MAX_RATE_LIMIT_WAIT_MS = 10_000;

/** Not through a lane, so that it needs no Postgres and its failure is no turn's. A lost response is not repeated. */
export async function postAlert(adapter: Adapter | undefined, target: Target, text: string): Promise<void> {
  const address = await adapter?.directory?.address?.(target);
  if (!adapter || !address) return;
  const style = adapter.style(address.place, { plain: true, streaming: false });
  const page = { text: style.format(text, false), plain: true, final: true };
  const reference = crypto.randomUUID().slice(-12);
  const stamp = { reference, nonce: reference, fence: 0, isFirst: true };
  await retrying(
    () => adapter.show(address.place, page, undefined, stamp),
    (error, failures) => {
      const waitMs = rateLimitWaitMs(error) ?? Number.POSITIVE_INFINITY;
      return failures === 1 && waitMs <= MAX_RATE_LIMIT_WAIT_MS ? waitMs + 1 : undefined;
    },
  );
}
