import type { Log } from "../contract/host.ts";
import type { Coordinator } from "../store/coordinator.ts";
import { readJson } from "../support/parse.ts";
import { unlessAborted, within } from "../support/time.ts";
import { ModelError, type Refusal } from "./error.ts";

const KEY = "refused-models";
const KEPT_MS = 7 * 24 * 3_600_000;
/** One refusal may be a passing fault of the provider's. */
const REFUSALS_TO_TELL = 2;
const REPORT_EVERY_MS = 60_000;
const PROBE_EVERY_MS = 10_000;
const PROBE_WAIT_MS = 3000;
const PROBE_WITHIN_MS = 30_000;

const OWN_KEY = "Or set the key of the model's own provider, and name the model without gateway/.";
const ADVICE: Record<Refusal, { cause: string; fix: string; onGateway?: string }> = {
  card: {
    cause: "the account has no card on file",
    fix: "Add a credit card to the provider's account.",
    onGateway: `Vercel's AI Gateway needs a credit card on the team's account, even for its free credit. ${OWN_KEY}`,
  },
  credit: {
    cause: "the account has no credit left, or has reached its spending limit",
    fix: "Add credit to the provider's account, or raise its limit.",
    onGateway: `Buy credit for Vercel's AI Gateway, or raise its budget. ${OWN_KEY}`,
  },
  key: {
    cause: "the API key is not accepted",
    fix: "Check the provider's API key.",
    onGateway: `Vercel's AI Gateway needs AI_GATEWAY_API_KEY, or a deployment with OIDC turned on. ${OWN_KEY}`,
  },
  model: {
    cause: "the model was not found, so it may be retired or misspelt",
    fix: "Check the model's name, and any base URL.",
  },
  access: {
    cause: "the account may not use it",
    fix: "Check that the API key may use this model.",
    onGateway: `The free credit of Vercel's AI Gateway covers only some models: buy credit, and check the team's allowlists. ${OWN_KEY}`,
  },
};

/** In our own words, as anyone can read health. */
export function adviceOn(refusal: Refusal, model: string) {
  const { cause, fix, onGateway = fix } = ADVICE[refusal];
  return { cause, fix: model.startsWith("gateway/") ? onGateway : fix };
}

/** A model's refusals since it last answered. */
interface Tally {
  count: number;
  refusal?: Refusal;
}

type Probe = (signal: AbortSignal) => Promise<void>;

/** What a model's calls report to. */
export interface WatchedModel {
  /** Settles as the call does, once its outcome is noted. */
  during<T>(call: PromiseLike<T>): Promise<T>;
  leftOut(tool: string): void;
}

export type ModelWatch = ReturnType<typeof createModelWatch>;

/**
 * Finds the models that keep being refused. Refusals are shared through the coordinator, as the instance that serves
 * health may run no turns. A call that goes well makes no request for this, so it is health that asks a refused model
 * again, and clears the warning.
 */
export function createModelWatch(coordinator: Coordinator, log: Log) {
  const models = new Map<string, { probe: Probe; isDoubtful: boolean }>();
  const reportedAt = new Map<string, number>();
  const probedAt = new Map<string, number>();
  /** As last read or written here. It stands in while the coordinator is down. */
  let tallies: Record<string, Tally> = {};
  let changing = Promise.resolve();

  async function refresh(): Promise<void> {
    const shared = await coordinator.read(KEY).catch(() => undefined);
    tallies = { ...tallies, ...(readJson(shared ?? "") as typeof tallies | undefined) };
  }

  function note(name: string, refusal: Refusal | undefined): Promise<void> {
    reportedAt.set(name, Date.now());
    changing = changing.then(async () => {
      await refresh();
      tallies[name] = { refusal, count: refusal ? (tallies[name]?.count ?? 0) + 1 : 0 };
      await coordinator.write(KEY, JSON.stringify(tallies), KEPT_MS).catch(() => {});
    });
    return changing;
  }

  const countOf = (name: string) => tallies[name]?.count ?? 0;
  const isDue = (last: number | undefined, everyMs: number) => Date.now() - (last ?? 0) >= everyMs;

  async function ask(name: string, probe: Probe): Promise<void> {
    probedAt.set(name, Date.now());
    const signal = AbortSignal.timeout(PROBE_WITHIN_MS);
    const failure = await unlessAborted(probe(signal), signal).catch((cause: unknown) => new ModelError(cause));
    // An outage says nothing either way, while an objection to the request shows that the model is there.
    if (!failure || failure.refusal || failure.refusedPrompt) await note(name, failure?.refusal);
  }

  return {
    /** `isDoubtful`: health asks it once, without waiting for a person's message to fail. */
    add(name: string, probe: Probe, isDoubtful = false): WatchedModel {
      models.set(name, { probe, isDoubtful });
      const isNews = () => countOf(name) < REFUSALS_TO_TELL || isDue(reportedAt.get(name), REPORT_EVERY_MS);
      return {
        async during(call) {
          try {
            const result = await call;
            if (countOf(name)) void note(name, undefined);
            return result;
          } catch (error) {
            const { refusal } = new ModelError(error);
            if (refusal && isNews()) await note(name, refusal);
            throw error;
          }
        },
        leftOut: (tool) =>
          log.error("The provider refuses a tool's schema, so the tool is left out", { model: name, tool }),
      };
    },

    /** It never rejects. A model that this release no longer names is not mentioned. */
    async warnings(): Promise<string[]> {
      await changing;
      await refresh();
      const asking = [...models].flatMap(([name, { probe, isDoubtful }]) => {
        const isInDoubt = countOf(name) > 0 || (isDoubtful && !tallies[name]);
        return isInDoubt && isDue(probedAt.get(name), PROBE_EVERY_MS) ? [ask(name, probe)] : [];
      });
      await within(PROBE_WAIT_MS, "A model", Promise.all(asking)).catch(() => {});
      return [...models].flatMap(([name, { isDoubtful }]) => {
        const { refusal, count = 0 } = tallies[name] ?? {};
        if (!refusal || (count < REFUSALS_TO_TELL && !isDoubtful)) return [];
        const { cause, fix } = adviceOn(refusal, name);
        return `The model ${name} keeps being refused: ${cause}. ${fix}`;
      });
    },
  };
}
