import { LRUCache } from "lru-cache";
import { type Agent, type Agents, fixedModelOf } from "../config/agents.ts";
import type { Platform, Platforms } from "../config/platforms.ts";
import type { PolicyOptions } from "../config/policy.ts";
import type { Env } from "../contract/host.ts";
import type { Accounts, Payer, Reservation } from "../store/budgets.ts";
import type { SettingsInForce } from "../store/setting-records.ts";
import type { Store } from "../store/store.ts";
import type { StoryEvent } from "../store/timeline.ts";
import { upTo } from "../support/cache.ts";
import { estimateTokens } from "../support/text.ts";
import { type Access, createAccess } from "./access.ts";
import { MARGIN, OUTPUT_TOKENS } from "./estimate.ts";
import { Hold } from "./hold.ts";
import { accountsOf, type Limit, limitsUnder, readLimits } from "./limits.ts";
import { createMeter, type Meter, noting, type Tariff } from "./meter.ts";
import { boundOf, priceCheck, readPrices } from "./prices.ts";

/** For the tools and the bot's own part of the instructions, until a call has shown their size. */
const ASSUMED_FIXED_TOKENS = 3000;
/** The most that the largest models write in one call. */
const MAX_OUTPUT_TOKENS = 128_000;
const REMEMBER_OVERRUN_MS = 3_600_000;

export interface PolicyParts {
  id: string;
  options: PolicyOptions;
  env: Env;
  platforms: Platforms;
  agents: Agents;
  store: Pick<Store, "reserveAs" | "settle">;
}

/** Left out before a message is stored, as the store then applies them itself. */
type InForce = SettingsInForce | null | undefined;

export interface Policy extends Tariff {
  /** Those of the configuration. */
  limits: Limit[];
  /** The access rules of one platform. */
  access(platform: Platform): Access;
  /** The accounts that count messages. */
  rates(payer: Payer, set?: InForce): Accounts;
  /** The accounts that count tokens or money. */
  budgets(payer: Payer, set?: InForce): Accounts;
  /** What a claim sets aside for a turn's first model call. */
  reservation(payer: Payer): Reservation;
  /** Pays for model calls that no running turn makes. They do not wait for room. A summary's count as `summaryOf`'s. */
  paying<T>(payer: Payer, work: (meter: Meter) => Promise<T>, set?: InForce, summaryOf?: string): Promise<T>;
  assertPriced: ReturnType<typeof priceCheck>;
}

export function createPolicy({ id, options, env, platforms, store, ...parts }: PolicyParts): Policy {
  const limits = readLimits(options, env);
  const priceOf = readPrices(options, env);
  const accessTo = (platform: Platform) => createAccess(platform, options, env, limits);
  const accesses = new Map([...platforms].map(([name, platform]) => [name, accessTo(platform)]));
  const accountsFor = (countsMessages: boolean) => (payer: Payer, set?: InForce) => {
    const own = limitsUnder(limits, set, payer.user).filter(({ unit }) => (unit === "messages") === countsMessages);
    return accountsOf(id, own, payer);
  };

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

  const policy: Policy = {
    limits,
    priceOf,
    assertPriced: priceCheck(limits, priceOf),
    access: (platform) => accesses.get(platform.name) ?? accessTo(platform),
    rates: accountsFor(true),
    budgets: accountsFor(false),
    reservation(payer) {
      const outputTokens = Math.max(
        ...agents.map((agent) => agent.maxOutputTokens ?? outputTokensOf(modelIdOf(agent))),
      );
      const base = dearest(Math.ceil(MARGIN * fixedTokens), outputTokens);
      return { accounts: policy.budgets(payer), base, usdPerToken: dearest(1, 0).usd, maxInputTokens };
    },
    async paying(payer, work, set, summaryOf) {
      const holder = crypto.randomUUID();
      const accounts = policy.budgets(payer, set);
      const hold = new Hold({ accounts, patienceMs: 0, reserve: (ask) => store.reserveAs(holder, ask) });
      const calls: StoryEvent[] = [];
      try {
        return await work(noting(createMeter(hold, policy), calls, summaryOf ? "summary: " : ""));
      } finally {
        // If this fails, the reservation lapses and counts as spent.
        if (Object.keys(accounts).length || calls.length)
          await store.settle(holder, hold.spent, { calls, reference: summaryOf }).catch(() => {});
      }
    },
    outputTokensOf,
    noteOverrun(modelId, tokens) {
      if (tokens > outputTokensOf(modelId)) overruns.set(modelId, Math.min(tokens, MAX_OUTPUT_TOKENS));
    },
    noteFixedTokens(tokens) {
      fixedTokens = Math.max(fixedTokens, tokens);
    },
  };
  return policy;
}
