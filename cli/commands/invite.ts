import type { Invite, Member, SignInLink } from "../../web/protocol.ts";
import { isLoopback } from "../address.ts";
import { command, wholeNumber } from "../command.ts";
import { CommandError, EXIT } from "../failure.ts";
import { withApi } from "../operator/client.ts";
import { OPERATOR_ARGS } from "../operator/connect.ts";
import { note } from "../terminal.ts";

type Listed = Member & { person: string };

const MAX_CHOICES = 50;
const LINK_FLAGS = ["name", "role", "days", "uses"] as const;

/** The routes are the adapter's own, so a bot without it does not have them. */
function whyMissing(error: unknown): never {
  if (!(error instanceof CommandError) || error.exitCode !== EXIT.notFound) throw error;
  throw new CommandError('Web chat is off. Add web() from "threadline/web" to the adapters.', "notFound");
}

/** The one member who has this id, name or email address. */
function onlyOne(members: Listed[], wanted: string): Listed {
  const fits = ({ id, person, name, email }: Listed) =>
    [id, person, name, email].some((each) => each?.toLowerCase() === wanted.toLowerCase());
  const found = members.filter(fits);
  if (found[0] && found.length === 1) return found[0];
  const choices = (found.length ? found : members).slice(0, MAX_CHOICES).map(({ id, name }) => `\n  ${id}  ${name}`);
  const problem = found.length ? "Several members go by that name. Give an id:" : "The workspace has no such member.";
  throw new CommandError(problem + choices.join(""), found.length ? "usage" : "notFound");
}

async function shown<Data extends SignInLink>(data: Data, promise: string) {
  await note(`${promise} until ${new Date(data.expiresAt).toUTCString()}.`);
  if (isLoopback(data.url)) await note("It opens on this machine only. Set PUBLIC_URL for a link that others can use.");
  return { data, text: data.url };
}

export default command({
  args: {
    workspace: { type: "string", valueHint: "id", description: "Default: main. It is made if it is new" },
    name: { type: "string", description: "The workspace's name, if it is new" },
    role: { type: "enum", options: ["admin", "member"], description: "What people join as. Default: admin" },
    days: { type: "string", valueHint: "number", description: "How long the link lasts. Default: 7" },
    uses: { type: "string", valueHint: "number", description: "How many members may join with it. Default: 25" },
    key: { type: "string", valueHint: "name", description: "Make an API key of this name, in place of a link" },
    as: { type: "string", valueHint: "member", description: "Let a member back in, by name, email or id" },
    ...OPERATOR_ARGS,
  },
  examples: ["--role member --uses 1 --url https://bot.example.com", '--key "Release script"', "--as sam@example.com"],
  async run(args) {
    const { workspace: workspaceId, key, days, uses } = args;
    const stray = LINK_FLAGS.find((flag) => args[flag]);
    if (key && args.as) throw new CommandError("--as does not go with --key.", "usage");
    if (stray && (key || args.as))
      throw new CommandError(
        `--${stray} is for a link to join by, and does not go with --${key ? "key" : "as"}.`,
        "usage",
      );
    if (args.as !== undefined) {
      const wanted = args.as;
      const { name, link } = await withApi(args, async (api) => {
        const path = `/web/members?${new URLSearchParams(workspaceId && { workspaceId })}`;
        const { name, person } = onlyOne(await api.json<Listed[]>("GET", path).catch(whyMissing), wanted);
        return { name, link: await api.json<SignInLink>("POST", `/people/${person}/sign-in`) };
      });
      return shown(link, `Whoever opens this link is signed in as ${name}. It works once,`);
    }
    if (key) {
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
      api.json<Invite & { workspaceName: string }>("POST", "/web/invites", body).catch(whyMissing),
    );
    if (args.name && args.name.trim() !== data.workspaceName)
      await note(
        `The workspace exists, and keeps its name: ${data.workspaceName}. An admin can rename it in the page.`,
      );
    const who = data.uses === 1 ? "one person" : `${data.uses} people`;
    return shown(data, `This link lets ${who} join as ${data.role === "admin" ? "an admin" : "a member"},`);
  },
});
