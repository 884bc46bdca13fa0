import { botAddress, isInTheClear } from "../address.ts";
import { CommandError } from "../failure.ts";
import { note } from "../terminal.ts";
import { assumeDevelopment, loadVariables, STORE_ARGS, type VariableArgs } from "../variables.ts";

export const OPERATOR_ARGS = {
  url: { type: "string", valueHint: "address", description: "Ask the bot at this address, with ADMIN_TOKEN" },
  playground: { type: "boolean", description: "Ask the playground's copy of the bot, in a running `threadline dev`" },
  ...STORE_ARGS,
} as const;

export interface OperatorArgs extends VariableArgs {
  url?: string | undefined;
  playground?: boolean | undefined;
}

export interface Connection {
  /** What comes before `/api/admin`. */
  url: string;
  token: string;
  fetch(request: Request): Promise<Response>;
  close?(): Promise<void>;
}

function overHttp(address: string, token: string | undefined): Connection {
  const url = botAddress(address);
  if (isInTheClear(url)) {
    throw new CommandError(`The token is not sent to ${url} over plain http. Use https.`, "usage");
  }
  if (!token) throw new CommandError("--url needs ADMIN_TOKEN, in the environment or in .env.", "usage");
  // A header that is refused would be quoted in the error.
  if (/[^ -~]/.test(token)) throw new CommandError("ADMIN_TOKEN must be one line of ASCII characters.", "usage");
  return { url, token, fetch: (request) => fetch(request) };
}

/** The bot at `--url`, or a running development server on the same database, or else the stores themselves. */
export async function connect(args: OperatorArgs): Promise<Connection> {
  if (args.url && (args.playground || args.embedded)) {
    throw new CommandError("--url goes with neither --playground nor --embedded.", "usage");
  }
  loadVariables(args);
  if (args.url) return overHttp(args.url, process.env.ADMIN_TOKEN?.trim());

  assumeDevelopment();
  const environment = (await import("../../lib/config/environment.ts")).readEnvironment(process.env);
  const dev = (await import("../dev/record.ts")).findDevServer(environment);
  if (dev) {
    await note(`Using the development server at ${dev.url}.`);
    return overHttp(`${dev.url}/dev/${args.playground ? "playground" : "bot"}`, dev.token);
  }
  if (args.playground) throw new CommandError("--playground needs a running `threadline dev`.", "unreachable");
  return (await import("./in-process.ts")).connectInProcess(environment);
}
