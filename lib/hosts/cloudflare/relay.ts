import type { Fetch } from "../../contract/host.ts";
import type { ObjectNamespace } from "./platform.ts";

/** The Free plan allows 50. The rest is left for redirects, and for what the application itself fetches. */
const MAX_DIRECT = 40;
const RELAYED = "x-threadline-relayed";

/**
 * The Worker's `fetch`, for one invocation at a time. A long answer's stream, an export or an erasure can need more
 * requests than an invocation may make. Calls to objects have a limit of their own, 1,000, so the rest go out through one.
 */
export function createRelayingFetch(objects: ObjectNamespace, direct: Fetch) {
  let spent = 0;
  let name: string | undefined;

  const fetch: Fetch = (input, init) => {
    if (++spent <= MAX_DIRECT) return direct(input, init);
    // A new name puts the object near this Worker.
    name ??= `relay-${crypto.randomUUID()}`;
    const request = new Request(input, init);
    request.headers.set(RELAYED, request.redirect);
    return objects.getByName(name).fetch(request);
  };
  return {
    fetch,
    topUp(): void {
      spent = 0;
    },
  };
}

/** The object's side. Nothing, for a request that is meant for the object itself. */
export function relay(request: Request): Promise<Response> | undefined {
  const redirect = request.headers.get(RELAYED) as Request["redirect"] | null;
  if (!redirect) return undefined;
  const headers = new Headers(request.headers);
  headers.delete(RELAYED);
  return fetch(request, { headers, redirect });
}
