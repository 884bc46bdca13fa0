import { SUGGESTED } from "../config/agents.ts";
import type { PolicyOptions, Price } from "../config/policy.ts";
import { ConfigError } from "../contract/errors.ts";
import type { Env } from "../contract/host.ts";
import type { Amounts } from "../store/budgets.ts";
import { listIn } from "../support/parse.ts";
import type { Limit } from "./limits.ts";

const PER_TOKENS = 1_000_000;
const PRICE = /^(\S+)=(\d+(?:\.\d+)?)\/(\d+(?:\.\d+)?)$/;

export type PriceOf = (modelId: string) => Price | undefined;

const withoutProvider = (name: string) => name.slice(name.indexOf("/") + 1);

function parsePrice(item: string): [string, Price] {
  const [, name, input, output] = PRICE.exec(item) ?? [];
  if (name) return [name, { input: Number(input), output: Number(output) }];
  throw new ConfigError(
    `MODEL_PRICES: "${item}" must have the form model=input/output, such as ${SUGGESTED.model}=3/15.`,
  );
}

export function readPrices({ prices = {} }: PolicyOptions, env: Env): PriceOf {
  const named = [...(listIn(env, "MODEL_PRICES") ?? []).map(parsePrice), ...Object.entries(prices)];
  // A model's id holds its provider's name only when it is reached through a gateway.
  const byId = new Map([...named.map(([name, price]) => [withoutProvider(name), price] as const), ...named]);
  return (modelId = "") => byId.get(modelId) ?? byId.get(withoutProvider(modelId));
}

export function costOf(price: Price, input: number, output: number, read = 0, written = 0): number {
  const { cacheRead = price.input, cacheWrite = price.input } = price;
  const fresh = Math.max(0, input - read - written);
  return (fresh * price.input + read * cacheRead + written * cacheWrite + output * price.output) / PER_TOKENS;
}

/** The most that a call of this size can cost. */
export const boundOf = (price: Price | undefined, input: number, output: number): Amounts => ({
  tokens: input + output,
  usd: price ? Math.max(costOf(price, input, output), costOf(price, input, output, 0, input)) : 0,
});

/** Returns a check that throws for models without a price, which a budget in money would take to be free. */
export function priceCheck(limits: Pick<Limit, "unit" | "setting">[], priceOf: PriceOf) {
  const inMoney = limits.find(({ unit }) => unit === "usd");
  return (models: (string | { provider: string; modelId: string } | false | undefined)[]): void => {
    if (!inMoney) return;
    const ids = models.flatMap((model) => {
      if (typeof model === "string") return withoutProvider(model);
      // The demo model and that of the testing kit cost nothing.
      return model && model.provider !== "threadline" ? model.modelId : [];
    });
    const unpriced = [...new Set(ids)].filter((id) => !priceOf(id));
    if (!unpriced.length) return;
    throw new ConfigError(
      `${inMoney.setting} needs a price for ${unpriced.join(", ")}. Set it in prices, or as MODEL_PRICES=${unpriced[0]}=3/15 (dollars for a million input and output tokens).`,
    );
  };
}
