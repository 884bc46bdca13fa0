import { BASE } from "../components/base.ts";

/** A refusal, or with status 0 a request that got no answer. Its message is fit to show. */
export class ApiError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export const SESSION_PATH = "/api/web/session";

/** `renew` gets a new token, and says whether it did. `onLost` hears that the person may have lost their way in, or a role. */
export const access: { renew?(): Promise<boolean>; onLost?(): void } = {};

/** The route that gives a token may fail, and give nothing or the words of its error. */
const RENEW_AFTER_MS = [0, 1000];

let token: string | undefined;

/** For a frame of another site, which gets no cookie. */
export function setToken(next: string | undefined): void {
  token = next;
}

export const authHeaders = (): Record<string, string> => (token ? { authorization: `Bearer ${token}` } : {});

export const workspacePathOf = (workspaceId: string) => `/api/web/workspaces/${encodeURIComponent(workspaceId)}`;
export const channelsPathOf = (workspaceId: string) => `${workspacePathOf(workspaceId)}/channels`;
export const channelPathOf = (workspaceId: string, channelId: string) =>
  `${channelsPathOf(workspaceId)}/${encodeURIComponent(channelId)}`;

let renewing: Promise<boolean> | undefined;

export function renewToken(): Promise<boolean> | undefined {
  renewing ??= access.renew?.().finally(() => {
    renewing = undefined;
  });
  return renewing;
}

/** A stream and a request are often refused together. They share one new token, as a second may revoke the first. */
const replace = async (refused: string | undefined) => (token && token !== refused) || renewToken();

/** Fetches a path of the bot's as the signed-in person. It throws an `ApiError` unless the answer is a success. */
export async function fetchOk(path: string, init: RequestInit = {}): Promise<Response> {
  const attempt = () =>
    fetch(BASE + path, { ...init, headers: { ...authHeaders(), ...init.headers }, mode: "same-origin" }).catch(
      (error) => {
        throw failureOf(error, init);
      },
    );
  await renewing;
  let sent = token;
  let response = await attempt();
  for (const waitMs of access.renew ? RENEW_AFTER_MS : []) {
    if (response.status !== 401) break;
    await new Promise((resolve) => setTimeout(resolve, waitMs));
    if (!(await replace(sent))) continue;
    sent = token;
    response = await attempt();
  }
  if (response.ok) return response;
  if (response.status === 401 && path !== SESSION_PATH) access.onLost?.();
  const sentence: unknown = (await response.json().catch(() => undefined))?.error;
  const fallback = `The server could not do that (status ${response.status}). Try again.`;
  throw new ApiError(response.status, typeof sentence === "string" ? sentence : fallback);
}

type Method = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";

/** Sends and reads JSON. An answer with no body gives `undefined`. */
export async function request<Result = void>(
  method: Method,
  path: string,
  body?: object,
  init: Pick<RequestInit, "signal" | "keepalive"> = {},
): Promise<Result> {
  const json = body && { headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetchOk(path, { method, ...json, ...init });
  try {
    const text = await response.text();
    return text ? JSON.parse(text) : (undefined as Result);
  } catch (error) {
    throw failureOf(error, init);
  }
}

const unreachable = () => new ApiError(0, "The server cannot be reached.");

/** Running out of time is one more way of getting no answer. */
const failureOf = (error: unknown, { signal }: Pick<RequestInit, "signal">) =>
  signal?.aborted && signal.reason?.name !== "TimeoutError" ? error : unreachable();

export const sentenceOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

/** `crypto.randomUUID` is missing from a page that is served over plain HTTP. */
export const newId = () => [...crypto.getRandomValues(new Uint32Array(4))].map((part) => part.toString(36)).join("-");
