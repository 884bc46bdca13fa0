import { givenLists, type RuleList, readingsOf } from "../../lib/config/access.ts";
import { adapterEntries } from "../../lib/config/entries.ts";
import { ConfigError } from "../../lib/contract/errors.ts";
import { type Check, fail, ok, type Setup, type Verdict, warn } from "./check.ts";

const slackId = (first: string) => new RegExp(`^[${first}][A-Z\\d]+$`);
const NUMBER = /^\d+$/;

/** By platform. Web chat's workspaces, and all of another platform's ids, may be anything. */
const FORMS: Record<string, Partial<Record<RuleList["list"], RegExp>>> = {
  Slack: { workspaces: slackId("TE"), channels: slackId("CDG"), users: slackId("UWB"), roles: slackId("S") },
  Discord: { workspaces: NUMBER, channels: NUMBER, users: NUMBER, roles: NUMBER },
};

const WHERE_IDS_ARE =
  "Give the id and not the name. Slack shows it in a channel's details or a profile's menu, and Discord with Developer Mode on.";

function* examine({ bot }: Setup, { list, setting, ids }: RuleList): Generator<Verdict> {
  const adapters = adapterEntries(bot).map(([name, { adapter }]) => ({ name, form: FORMS[adapter.platform]?.[list] }));
  for (const entry of ids.filter((id) => id !== "*")) {
    const named = adapters.find(({ name }) => entry.toLowerCase().startsWith(`${name.toLowerCase()}:`));
    const meant = named ? [named] : adapters;
    const fits = meant.some(({ name, form }) => readingsOf(entry, name).some((id) => id === "*" || form?.test(id)));
    if (fits || (named && !named.form)) continue;
    const others = meant.filter(({ form }) => !form).map(({ name }) => name);
    const problem = `${setting}: "${entry}" is not the id of one of Slack's or Discord's ${list}`;
    yield others.length
      ? warn(
          `${problem}, so it counts only for ${others.join(", ")}.`,
          `${WHERE_IDS_ARE} If that is meant, write ${others[0]}:${entry}.`,
        )
      : fail(`${problem}, so it matches nothing.`, WHERE_IDS_ARE);
  }
}

/** Finds the entries of access rules that a start lets pass, but that cannot be what was meant. */
export const accessCheck = (setup: Setup): Check => ({
  name: "Access",
  ifUnreachable: "Mend that in .env or bot.config.ts.",
  async *run() {
    try {
      const lists = givenLists(setup.bot, setup.env);
      const verdicts = lists.flatMap((list) => [...examine(setup, list)]);
      yield* verdicts;
      if (lists.length && !verdicts.length) yield ok(`Rules: ${lists.map(({ setting }) => setting).join(", ")}.`);
    } catch (error) {
      // The start reports it.
      if (!(error instanceof ConfigError)) throw error;
    }
  },
});
