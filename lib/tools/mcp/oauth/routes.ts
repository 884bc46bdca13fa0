import type { Host } from "../../../contract/host.ts";
import { createBrowserFlows } from "../../../support/browser-flows.ts";
import { isSameSecret, randomSecret } from "../../../support/crypto.ts";
import { page } from "../../../support/notice-page.ts";
import { accountOf } from "../account.ts";
import type { Catalog } from "../catalog.ts";
import type { McpServices } from "../contract.ts";
import type { OAuthSettings } from "../settings.ts";
import type { Authority, Grant } from "./authority.ts";
import type { Grants } from "./grants.ts";
import type { Links, Ticket } from "./links.ts";

interface Parts {
  settings: OAuthSettings;
  authority: Authority;
  grants: Grants;
  links: Links;
  catalog: Catalog;
}

type Route = (request: Request, query: URLSearchParams, host: Host) => Promise<Response>;

const ASK_AGAIN = "Ask for a new link.";

export const notFound = () => page(404, "Not found", "There is no such page.");
const spent = () => page(410, "This link no longer works", `It has expired or was used already. ${ASK_AGAIN}`);
const plain = (status: number, text: string) =>
  new Response(`${text}\n`, { status, headers: { "cache-control": "no-store" } });

/** Serves `/api/oauth/*`. */
export function createRoutes({ servers, vault, jobs, log }: McpServices, parts: Parts) {
  const { settings, authority, grants, links, catalog } = parts;
  const base = new URL(settings.baseUrl);
  const flows = createBrowserFlows<{ ticket: Ticket; grant: Grant }>("mcp", base.href, {
    vault,
    keyring: settings.keyring,
    log,
  });
  const serverNamed = (name: string) => (Object.hasOwn(servers, name) ? servers[name] : undefined);

  /** Nothing if the server's configuration has changed since. */
  function accountFor(ticket: Ticket | undefined) {
    const server = ticket && serverNamed(ticket.name);
    const isSame = server?.url === ticket?.url && server?.oauth?.mode === (ticket?.person ? "user" : "shared");
    return server && isSame ? accountOf(ticket.name, server, ticket.person) : undefined;
  }

  const issue: Route = async (request, query) => {
    const offered = request.headers.get("authorization") ?? "";
    if (!settings.adminToken || !isSameSecret(offered, `Bearer ${settings.adminToken}`)) {
      return plain(401, "Send ADMIN_TOKEN as a bearer token.");
    }
    const name = query.get("server") ?? "";
    const server = serverNamed(name);
    if (server?.oauth?.mode !== "shared") return plain(404, "No MCP server of that name has a shared sign-in.");
    return plain(200, await links.issue(accountOf(name, server), "everyone who talks to it"));
  };

  /** Link previews fetch this, so it spends nothing. */
  const confirm: Route = async (_, query) => {
    const ticket = await links.peek(query.get("ticket"));
    if (!ticket || !accountFor(ticket)) return spent();
    const text = `The bot will use your ${ticket.name} account for ${ticket.holder}. Continue only if you asked for this link yourself.`;
    return page(200, `Sign in to ${ticket.name}`, text, { button: "Continue" });
  };

  const begin: Route = async (request, query) => {
    if ((request.headers.get("origin") ?? base.origin) !== base.origin) {
      return page(403, "Not allowed", "Open the link itself.");
    }
    const ticket = await links.peek(query.get("ticket"));
    const account = accountFor(ticket);
    if (!ticket || !account) return spent();
    const state = randomSecret();
    const { grant, address } = await authority.begin(account, state);
    // Only now, so that the link survives an authorization server that is down.
    if (!(await links.spend(query.get("ticket")))) return spent();
    const extras = { forwardTo: address, cookie: await flows.begin(state, { ticket, grant }) };
    return page(200, `Sign in to ${ticket.name}`, "You are being taken to the sign-in page.", extras);
  };

  const finish: Route = async (request, query, host) => {
    const ended = await flows.end(request);
    const account = accountFor(ended?.flow.ticket);
    if (!ended || !account) {
      return page(400, "This sign-in cannot be finished", `It is over, or began in another browser. ${ASK_AGAIN}`);
    }
    const extras = { cookie: ended.cookie };
    const { job = "" } = ended.flow.ticket;
    const resume = (result: string) =>
      jobs
        .finish(job, result, host)
        .catch((error: unknown) => log.error("A run was not told of its sign-in", { error }));
    if (!query.get("code")) {
      await resume(`The person did not sign in: ${account.name} gave no access.`);
      return page(400, "Not signed in", `${account.name} gave no access. ${ASK_AGAIN}`, extras);
    }
    await grants.save(account, await authority.finish(account, ended.flow.grant, query));
    log.info("Signed in to an MCP server", { server: account.name, person: account.person });
    await catalog.reload(account);
    await resume(`The person has signed in to ${account.name}. Go on with what they asked.`);
    return page(200, `Signed in to ${account.name}`, "You can close this page and go back to the chat.", extras);
  };

  const routes: Record<string, Route> = {
    "POST link": issue,
    "GET start": confirm,
    "HEAD start": confirm,
    "POST start": begin,
    "GET callback": finish,
  };

  return async (request: Request, host: Host): Promise<Response> => {
    const { pathname, searchParams } = new URL(request.url);
    const route = routes[`${request.method} ${pathname.split("/api/oauth/")[1]}`];
    try {
      return route ? await route(request, searchParams, host) : notFound();
    } catch (error) {
      log.error("An MCP sign-in failed", { error });
      return page(502, "The sign-in failed", "Try again later. The bot's log has the reason.");
    }
  };
}
