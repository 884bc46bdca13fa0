import { CommandError, rootCause } from "../failure.ts";
import { withProgress } from "../terminal.ts";
import { type Connection, connect, type OperatorArgs } from "./connect.ts";

export interface Api {
  /** Gives only a response that succeeded. `path` follows `/api/admin`. */
  send(method: string, path: string, body?: object): Promise<Response>;
  json<Body>(method: string, path: string, body?: object): Promise<Body>;
}

async function refusalOf(response: Response, url: string): Promise<CommandError> {
  const { status, headers } = response;
  const moved = headers.get("location");
  // Following it could take the token to another host.
  if (moved) return new CommandError(`${url} redirects to ${moved}. Give --url the bot's own address.`, "unreachable");
  const { error, problem, sideEffects } = (await response.json().catch(() => undefined)) ?? {};
  const said = error ?? problem;
  if (typeof said !== "string") {
    return new CommandError(`${url} answered HTTP ${status}, and not as the bot would.`, "unreachable");
  }
  if (status === 401) return new CommandError(`${url} refuses ADMIN_TOKEN. Set it to the value that the bot has.`);
  if (sideEffects) return new CommandError(`${said} To do so, add --force.`);
  // The routes answer 404 too while they are off.
  const isMissing = status === 404 && !said.includes("ADMIN_TOKEN");
  return new CommandError(said, isMissing ? "notFound" : status === 400 ? "usage" : "failed");
}

export function apiOver({ url, token, fetch }: Connection): Api {
  const send: Api["send"] = async (method, path, body) => {
    const headers = { authorization: `Bearer ${token}`, ...(body && { "content-type": "application/json" }) };
    const init = { method, headers, body: body && JSON.stringify(body), redirect: "manual" as const };
    const answering = fetch(new Request(`${url}/api/admin${path}`, init));
    const response = await withProgress("Waiting for the bot", answering).catch((error: unknown) => {
      throw new CommandError(`${url} did not answer: ${rootCause(error)}`, "unreachable");
    });
    if (!response.ok) throw await refusalOf(response, url);
    return response;
  };
  return {
    send,
    json: async (...request) =>
      (await send(...request)).json().catch(() => {
        throw new CommandError(`${url} did not answer with JSON. Is that the bot's address?`, "unreachable");
      }),
  };
}

/** Lends the operator's API to `use`, and returns once the work that it started in this process has finished. */
export async function withApi<T>(args: OperatorArgs, use: (api: Api) => Promise<T>): Promise<T> {
  const connection = await connect(args);
  try {
    return await use(apiOver(connection));
  } finally {
    await connection.close?.();
  }
}

/** A value as one part of a path. Dots alone would lead to another route, however they are encoded. */
export function segment(value: string): string {
  if (/^\.\.?$/.test(value.trim())) throw new CommandError(`'${value}' names nothing.`, "usage");
  return encodeURIComponent(value.trim());
}
