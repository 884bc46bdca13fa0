import { LRUCache } from "lru-cache";
import { fixedModelOf } from "../agent/load.ts";
import type { Agent, BotParts, Channel } from "../config/bot.ts";
import type { Visit } from "../contract/directory.ts";
import type { Author, Forwarded, Message } from "../contract/message.ts";
import type { Accounts, Payer, Reservation } from "../store/budgets.ts";
import { upTo } from "../support/cache.ts";
import { estimateTokens } from "../support/text.ts";
import { createDoor, type Verdict } from "./access.ts";
import { MARGIN, OUTPUT_TOKENS } from "./estimate.ts";
import { accountsOf, type Limit, readLimits } from "./limits.ts";
import type { Tariff } from "./meter.ts";
import { configuredModels, type Fallback, priceCheck, readFallbacks } from "./models.ts";
import { boundOf, readPrices } from "./prices.ts";

/** For the tools and the bot's own part of the instructions, until a call has shown their size. */
const ASSUMED_FIXED_TOKENS = 3000;
/** The most that the largest models write in one call. */
const MAX_OUTPUT_TOKENS = 128_000;
const REMEMBER_OVERRUN_MS = 3_600_000;

export interface Policy extends Tariff {
  limits: Limit[];
  /** Why the access policy keeps them out, for the operator. Nothing, if it lets them in. It rejects if a look-up fails. */
  refusal(channel: Channel, visit: Visit): Promise<string | undefined>;
  /** Whose limits their use counts against. */
  payer(channel: Channel, visit: Visit): Promise<Payer>;
  /** Both, for a message. */
  judge(channel: Channel, message: Message): Promise<Verdict>;
  /** Whether the model may read their words where someone else asks. It rejects if a look-up fails. */
  mayBeRead(channel: Channel, source: Author | Forwarded, workspaceId: string): Promise<boolean>;
  /** The accounts that count messages. */
  rates(payer: Payer): Accounts;
  /** The accounts that count tokens or money. */
  budgets(payer: Payer): Accounts;
  /** What a claim sets aside for a turn's first model call. */
  reservation(payer: Payer): Reservation | undefined;
  fallbacks: Map<string, Fallback[]>;
  assertPriced: ReturnType<typeof priceCheck>;
}

export async function createPolicy(parts: BotParts): Promise<Policy> {
  const { id, options, channels } = parts;
  const { env } = parts.environment;
  const limits = readLimits(options, env);
  const priceOf = readPrices(options, env);
  const fallbacks = readFallbacks(parts);
  const assertPriced = priceCheck(limits, priceOf);
  assertPriced(configuredModels(parts));
  const doors = new Map([...channels].map(([name, channel]) => [name, createDoor(channel, options, env, limits)]));
  const doorOf = (channel: Channel) => doors.get(channel.name) ?? createDoor(channel, options, env, limits);
  const rates = limits.filter(({ unit }) => unit === "messages");
  const budgets = limits.filter(({ unit }) => unit !== "messages");

  // Which agent will answer is not known at the claim, so it provides for the most demanding.
  const agents = [...parts.agents.values()];
  const modelIdOf = (agent: Agent) => fixedModelOf(agent)?.modelId ?? "";
  const prices = agents.map((agent) => priceOf(modelIdOf(agent)));
  const dearest = (input: number, output: number) => ({
    tokens: input + output,
    usd: Math.max(...prices.map((price) => boundOf(price, input, output).usd)),
  });
  // What a model has written once is a cap that its provider takes.
  const overruns = new LRUCache<string, number>({ ...upTo(100), ttl: REMEMBER_OVERRUN_MS });
  const outputTokensOf = (modelId: string) => overruns.get(modelId) ?? OUTPUT_TOKENS;
  const maxInputTokens = MARGIN * Math.max(...agents.map(({ maxPromptTokens }) => maxPromptTokens));
  const written = agents.map(({ instructions }) =>
    typeof instructions === "string" ? estimateTokens(instructions) : 0,
  );
  let fixedTokens = ASSUMED_FIXED_TOKENS + Math.max(...written);

  return {
    limits,
    priceOf,
    fallbacks,
    assertPriced,
    refusal: async (channel, visit) => (await doorOf(channel).judge(visit)).refusal,
    payer: async (channel, visit) => (await doorOf(channel).judge(visit)).payer,
    judge(channel, { workspaceId, channelId, isDM, inThread, author, proactive }) {
      const hasOldRoles = Boolean(proactive);
      const isOperator = hasOldRoles && author.isBot && author.userId === "operator";
      return doorOf(channel).judge({ workspaceId, channelId, isDM, inThread, author, hasOldRoles, isOperator });
    },
    mayBeRead: (channel, source, workspaceId) => doorOf(channel).mayBeRead(source, workspaceId),
    rates: (payer) => accountsOf(id, rates, payer),
    budgets: (payer) => accountsOf(id, budgets, payer),
    reservation(payer) {
      if (!budgets.length) return undefined;
      const outputTokens = Math.max(
        ...agents.map((agent) => agent.maxOutputTokens ?? outputTokensOf(modelIdOf(agent))),
      );
      const base = dearest(Math.ceil(MARGIN * fixedTokens), outputTokens);
      return { accounts: accountsOf(id, budgets, payer), base, usdPerToken: dearest(1, 0).usd, maxInputTokens };
    },
    outputTokensOf,
    noteOverrun(modelId, tokens) {
      if (tokens > outputTokensOf(modelId)) overruns.set(modelId, Math.min(tokens, MAX_OUTPUT_TOKENS));
    },
    noteFixedTokens(tokens) {
      fixedTokens = Math.max(fixedTokens, tokens);
    },
  };
}
