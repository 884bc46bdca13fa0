import { command } from "../command.ts";
import { segment, withApi } from "../operator/client.ts";
import { OPERATOR_ARGS } from "../operator/connect.ts";
import { referenceOf } from "../operator/reference.ts";

export default command({
  args: {
    reference: { type: "positional", required: true, description: "The turn's reference, or a link to its message" },
    rerun: { type: "boolean", description: "Ask the model again, for a turn that failed" },
    force: {
      type: "boolean",
      description: "Go ahead although they have an answer, or tools with side effects had run",
    },
    ...OPERATOR_ARGS,
  },
  async run(args) {
    const action = `${args.rerun ? "rerun" : "resend"}${args.force ? "?force=true" : ""}`;
    const data = await withApi(args, async (api) => {
      const path = `/turns/${segment(await referenceOf(api, args.reference))}/${action}`;
      return api.json<{ summary: string }>("POST", path);
    });
    return { data, text: data.summary };
  },
});
