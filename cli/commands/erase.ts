import { command } from "../command.ts";
import { CommandError } from "../failure.ts";
import { withApi } from "../operator/client.ts";
import { OPERATOR_ARGS } from "../operator/connect.ts";
import { PERSON_ARG, personPath } from "../operator/person.ts";
import { ask, canAsk } from "../prompts.ts";
import { printable } from "../terminal.ts";

async function confirm(person: string): Promise<void> {
  const message = `Erase all that is stored about ${printable(person)}? It cannot be undone.`;
  const isSure = await ask((prompts, where) => prompts.confirm({ message, initialValue: false, ...where }));
  if (!isSure) throw new CommandError("Nothing was erased.", "cancelled");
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
    const data = await withApi(args, async (api) => {
      if (!args.yes) await confirm(args.person);
      return api.json<object>("DELETE", path);
    });
    return { data, text: `Erased ${args.person}.` };
  },
});
