import { isLoopback } from "../address.ts";
import { command, wholeNumber } from "../command.ts";
import { CommandError, EXIT } from "../failure.ts";
import { withApi } from "../operator/client.ts";
import { OPERATOR_ARGS } from "../operator/connect.ts";
import { note } from "../terminal.ts";

const LINK_FLAGS = ["name", "role", "days", "uses"] as const;

/** The routes are the adapter's own, so a bot without it does not have them. */
function whyMissing(error: unknown): never {
  if (!(error instanceof CommandError) || error.exitCode !== EXIT.notFound) throw error;
  throw new CommandError('Web chat is off. Add web() from "threadline/web" to the adapters.', "notFound");
}

export default command({
  args: {
    workspace: { type: "string", valueHint: "id", description: "Default: main. It is made if it is new" },
    name: { type: "string", description: "The workspace's name, if it is new" },
    role: { type: "enum", options: ["admin", "member"], description: "What people join as. Default: admin" },
    days: { type: "string", valueHint: "number", description: "How long the link lasts. Default: 7" },
    uses: { type: "string", valueHint: "number", description: "How many people may join with it. Default: 25" },
    key: { type: "string", valueHint: "name", description: "Make an API key of this name, in place of a link" },
    ...OPERATOR_ARGS,
  },
  examples: ["--role member --uses 1 --url https://bot.example.com", '--key "Release script"'],
  async run(args) {
    const { workspace: workspaceId, key, days, uses } = args;
    if (key) {
      const stray = LINK_FLAGS.find((flag) => args[flag]);
      if (stray) throw new CommandError(`--${stray} is for a link, and does not go with --key.`, "usage");
      const body = { workspaceId, name: key };
      const data = await withApi(args, (api) =>
        api.json<{ token: string }>("POST", "/web/keys", body).catch(whyMissing),
      );
      await note("This key is shown only once. Send it to /api/web as the bearer token.");
      return { data, text: data.token };
    }
    const body = {
      workspaceId,
      workspaceName: args.name,
      role: args.role,
      days: days && wholeNumber("days", days, 1, 365),
      uses: uses && wholeNumber("uses", uses, 1, 10_000),
    };
    const data = await withApi(args, (api) =>
      api.json<{ url: string; expiresAt: number }>("POST", "/web/invites", body).catch(whyMissing),
    );
    await note(`Anyone who has this link can join until ${new Date(data.expiresAt).toUTCString()}.`);
    if (isLoopback(data.url))
      await note("It opens on this machine only. Set PUBLIC_URL for a link that others can use.");
    return { data, text: data.url };
  },
});
