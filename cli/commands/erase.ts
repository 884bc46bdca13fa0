import type { Progress } from "../../lib/operate/data/allowance.ts";
import { sleep } from "../../lib/support/time.ts";
import { command } from "../command.ts";
import { CommandError } from "../failure.ts";
import { type Api, withApi } from "../operator/client.ts";
import { OPERATOR_ARGS } from "../operator/connect.ts";
import { CHECK_THE_ID, PERSON_ARG, personPath } from "../operator/person.ts";
import { ask, canAsk } from "../prompts.ts";
import { printable, withProgress } from "../terminal.ts";

async function confirm(person: string): Promise<void> {
  const message = `Erase all that is stored about ${printable(person)}? It cannot be undone.`;
  const isSure = await ask((prompts, where) => prompts.confirm({ message, initialValue: false, ...where }));
  if (!isSure) throw new CommandError("Nothing was erased.", "cancelled");
}

/** One request does as much as fits a host's limits, and says whether there is more. Returns whether the person was found. */
async function eraseAll(api: Api, path: string): Promise<boolean> {
  let step: Progress = { done: false, progress: 0, retryAfterMs: 0 };
  async function repeat(): Promise<void> {
    while (!step.done) {
      await sleep(step.retryAfterMs);
      step = await api.json("DELETE", path);
      if (typeof step?.done !== "boolean") throw new CommandError("That was not the bot's answer.", "unreachable");
    }
  }
  const doing = () =>
    step.retryAfterMs ? "Waiting for a running turn" : `Erasing, ${Math.floor(step.progress * 100)}%`;
  await withProgress(doing, repeat());
  return Boolean(step.found);
}

export default command({
  args: {
    ...PERSON_ARG,
    yes: { type: "boolean", alias: "y", description: "Do not ask first" },
    ...OPERATOR_ARGS,
  },
  examples: ["slack:U0123ABCD --url https://bot.example.com"],
  async run(args) {
    const path = personPath(args.person);
    if (!args.yes && !canAsk()) throw new CommandError("There is no terminal to ask on. To erase, add --yes.", "usage");
    const found = await withApi(args, async (api) => {
      if (!args.yes) await confirm(args.person);
      return eraseAll(api, path);
    });
    const person = args.person.trim();
    const text = found
      ? `Erased ${person}.`
      : `No message of ${person} was stored, and nothing is left under that id. ${CHECK_THE_ID}`;
    return { data: { person, erased: true, found }, text };
  },
});
