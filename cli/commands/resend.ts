import type { Story } from "../../lib/operate/why/story.ts";
import { command } from "../command.ts";
import { CommandError } from "../failure.ts";
import { type Api, segment, withApi } from "../operator/client.ts";
import { OPERATOR_ARGS } from "../operator/connect.ts";

/** A link stands for its message's latest turn. */
async function referenceOf(api: Api, given: string): Promise<string> {
  if (!given.includes("://")) return given.toLowerCase();
  const { turns, summary } = await api.json<Story>("GET", `/why?q=${encodeURIComponent(given)}`);
  const latest = turns.at(-1);
  if (!latest) throw new CommandError(`That message has no turn. ${summary}`, "notFound");
  return latest.reference;
}

export default command({
  args: {
    reference: { type: "positional", required: true, description: "The turn's reference, or a link to its message" },
    rerun: { type: "boolean", description: "Ask the model again, for a turn that failed" },
    force: { type: "boolean", description: "Rerun it although tools with side effects had run" },
    ...OPERATOR_ARGS,
  },
  async run(args) {
    if (args.force && !args.rerun) throw new CommandError("--force goes with --rerun.", "usage");
    const action = args.rerun ? `rerun${args.force ? "?force=true" : ""}` : "resend";
    const data = await withApi(args, async (api) => {
      const path = `/turns/${segment(await referenceOf(api, args.reference))}/${action}`;
      return api.json<{ summary: string }>("POST", path);
    });
    return { data, text: data.summary };
  },
});
