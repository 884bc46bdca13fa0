import { SUGGESTED } from "../config/suggested-models.ts";
import { ConfigError } from "../contract/errors.ts";
import type { Env } from "../contract/host.ts";
import type { Amounts } from "../store/budgets.ts";
import type { PolicyOptions, Price } from "../config/policy.ts";
import { listIn } from "./variables.ts";

const PER_TOKENS = 1_000_000;
const PRICE = /^(\S+)=(\d+(?:\.\d+)?)\/(\d+(?:\.\d+)?)$/;

export type PriceOf = (modelId: string) => Price | undefined;

export const withoutProvider = (name: string) => name.slice(name.indexOf("/") + 1);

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
