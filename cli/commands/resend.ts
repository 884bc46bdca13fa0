import { command } from "../command.ts";
import { CommandError } from "../failure.ts";
import { segment, withApi } from "../operator/client.ts";
import { OPERATOR_ARGS } from "../operator/connect.ts";

export default command({
  args: {
    reference: { type: "positional", required: true, description: "The turn's reference, which `why` shows" },
    rerun: { type: "boolean", description: "Ask the model again, for a turn that failed" },
    force: { type: "boolean", description: "Rerun it although tools with side effects had run" },
    ...OPERATOR_ARGS,
  },
  async run(args) {
    if (args.force && !args.rerun) throw new CommandError("--force goes with --rerun.", "usage");
    const action = args.rerun ? `rerun${args.force ? "?force=true" : ""}` : "resend";
    const path = `/turns/${segment(args.reference)}/${action}`;
    const data = await withApi(args, (api) => api.json<{ summary: string }>("POST", path));
    return { data, text: data.summary };
  },
});
