import type { APIGatewayBotInfo } from "discord-api-types/v10";
import * as z from "zod";
import { PlatformError } from "../../../lib/contract/errors.ts";
import type { Reads } from "../../../lib/support/fields.ts";
import { sleep, unlessAborted } from "../../../lib/support/time.ts";
import type { Context } from "./context.ts";
import { socketUrl } from "./state.ts";

const PORTAL = "the Bot page of the Discord Developer Portal";
const UPDATE = "Update Threadline, and check that no proxy alters the connection.";

const BAD_TOKEN = `Discord refused the bot's token (4004). Reset the token on ${PORTAL}, and put the new one in DISCORD_BOT_TOKEN.`;

/** The close codes after which the same connection would only be refused again. */
export const FATAL_CLOSES: Record<number, string> = {
  4004: BAD_TOKEN,
  4010: `Discord refused the connection's shard (4010). ${UPDATE}`,
  4011: "Discord requires sharding (4011), as the bot is in over 2,500 servers. Set DISCORD_GATEWAY=false, and forward events to the webhook from a sharded client.",
  4012: `Discord no longer accepts this gateway version (4012). ${UPDATE}`,
  4013: `Discord refused the intents as invalid (4013). ${UPDATE}`,
  4014: `Discord refused even the unprivileged intents (4014). Look for a restriction on ${PORTAL}.`,
};

export const NO_CONTENT = `Discord refused the Message Content intent (4014). Mentions and DMs are answered, but thread replies without a mention are not. Switch on Message Content Intent under Privileged Gateway Intents on ${PORTAL}. The bot notices within five minutes.`;

export const UNREACHABLE =
  "Discord's gateway cannot be reached, so mentions and DMs are not arriving. The bot keeps trying. Check discordstatus.com, and that this host may open WebSockets.";

const fewIdentifies = (remaining: number, until: number) =>
  `Discord allows this bot only ${remaining} more logins today, and resets its token if they run out. The bot waits until ${new Date(until).toISOString()}. Check that no other program uses DISCORD_BOT_TOKEN, and that Redis keeps the saved session.`;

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
