import type { APIGatewayBotInfo } from "discord-api-types/v10";
import * as z from "zod";
import { PlatformError } from "../../../lib/contract/errors.ts";
import type { Reads } from "../../../lib/support/fields.ts";
import { sleep, unlessAborted } from "../../../lib/support/time.ts";
import type { Context } from "./context.ts";
import { BAD_TOKEN, fewIdentifies } from "./problems.ts";
import { socketUrl } from "./state.ts";

/** Discord's five seconds, and a little for the network. */
const MIN_SPACING_MS = 5250;
/** Never used, because Discord resets the token of a bot that reaches its limit. */
const RESERVE = 100;
const RETRY_FATAL_AFTER_MS = 3_600_000;

const gatewayInfo = z.object({
  url: socketUrl,
  session_start_limit: z.object({ total: z.number(), remaining: z.number(), reset_after: z.number() }),
});
gatewayInfo satisfies Reads<typeof gatewayInfo, APIGatewayBotInfo>;

/** Stops connecting, here and in whichever process listens next. */
export function halt({ state }: Context, problem: string, until = Date.now() + RETRY_FATAL_AFTER_MS): undefined {
  state.halt = { problem, until };
}

/** Returns nothing after halting for a refused token. */
export async function askGateway(context: Context): Promise<z.infer<typeof gatewayInfo> | undefined> {
  try {
    return gatewayInfo.parse(await unlessAborted(context.api("GET /gateway/bot", {}), context.signal));
  } catch (error) {
    // Discord's code for this is 0, as for a mistyped DISCORD_API_URL, so only the message tells them apart.
    if (error instanceof PlatformError && /\b401\b/.test(error.message)) return halt(context, BAD_TOKEN);
    throw error;
  }
}

/** The address at which to identify now. Returns nothing after halting, if the budget allows no identify. */
export async function permitIdentify(context: Context): Promise<string | undefined> {
  const { identifiedAt = 0 } = context.state;
  const tooSoonByMs = Math.min(MIN_SPACING_MS, identifiedAt + MIN_SPACING_MS - Date.now());
  if (tooSoonByMs > 0) await sleep(tooSoonByMs, context.signal);

  const info = await askGateway(context);
  if (!info) return undefined;
  const { total, remaining, reset_after: resetAfterMs } = info.session_start_limit;
  if (remaining > Math.max(RESERVE, total / 2)) return info.url;
  // The second half is spread over the rest of the day, so that a crash loop cannot leave the bot deaf for hours.
  const allowedAt =
    remaining > RESERVE
      ? identifiedAt + resetAfterMs / (remaining - RESERVE)
      : Date.now() + Math.max(resetAfterMs, MIN_SPACING_MS);
  return allowedAt <= Date.now() ? info.url : halt(context, fewIdentifies(remaining, allowedAt), allowedAt);
}
