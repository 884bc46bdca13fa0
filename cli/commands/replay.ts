import { readText } from "../../lib/hosts/node/text-file.ts";
import type { Draft, Replay } from "../../lib/operate/runs/views.ts";
import { command, MORE } from "../command.ts";
import { CommandError, EXIT, rootCause } from "../failure.ts";
import { type Api, segment, withApi } from "../operator/client.ts";
import { OPERATOR_ARGS } from "../operator/connect.ts";
import { referenceOf } from "../operator/reference.ts";
import { oneLine } from "../terminal.ts";

type Result = Replay | { reference: string; error: string; exitCode: number };

function readDraft(path: string): string {
  try {
    return readText(path);
  } catch (error) {
    throw new CommandError(`--file cannot be read: ${rootCause(error)}`, "usage");
  }
}

/** One question's refusal does not cost the answers that have been paid for. */
async function replayEach(api: Api, given: string[], draft: Draft): Promise<Result[]> {
  const results: Result[] = [];
  for (const reference of given) {
    try {
      const path = `/turns/${segment(await referenceOf(api, reference))}/replay`;
      results.push(await api.json<Replay>("POST", path, draft));
    } catch (error) {
      if (!(error instanceof CommandError) || given.length === 1) throw error;
      const isGeneral = [EXIT.usage, EXIT.unreachable].some((code) => code === error.exitCode);
      if (isGeneral && !results.length) throw error;
      results.push({ reference, error: error.message, exitCode: error.exitCode });
    }
  }
  return results;
}

export default command({
  args: {
    turns: {
      type: "positional",
      required: true,
      valueHint: MORE,
      description: "One or more turns, each by its reference or a link to its message",
    },
    instructions: { type: "string", description: "A draft, in place of the instructions added for the channel" },
    file: { type: "string", description: "A file that holds the draft" },
    model: { type: "string", description: "Another of the configured models, by name" },
    ...OPERATOR_ARGS,
  },
  examples: ['3f9a1c07b2e4 81d0c4aa5e17 --instructions "Give prices in euros."', "3f9a1c07b2e4 --model fast"],
  async run(args) {
    if (args.file && args.instructions) throw new CommandError("Give --instructions or --file, not both.", "usage");
    const draft = { instructions: args.file ? readDraft(args.file) : args.instructions, model: args.model };
    const results = await withApi(args, (api) => replayEach(api, [...new Set(args._)], draft));
    const { tellReplay } = await import("../operator/tell-replay.ts");
    const told = results.map((result) =>
      "error" in result
        ? oneLine(`${result.reference} was not replayed: ${result.error}`)
        : tellReplay(result, process.stdout.columns ?? 120),
    );
    const exitCode = results.find((result) => "error" in result)?.exitCode;
    return { data: { replays: results }, text: told.join("\n\n"), exitCode };
  },
});
