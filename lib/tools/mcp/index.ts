import type { ToolSet } from "ai";
import { type Account, accountOf } from "./account.ts";
import { createCatalog, type Offer } from "./catalog.ts";
import { createClient } from "./client.ts";
import type { Mcp, McpServices } from "./contract.ts";
import { createNamer } from "./names.ts";
import { createAuthority } from "./oauth/authority.ts";
import { createGrants } from "./oauth/grants.ts";
import { createLinks } from "./oauth/links.ts";
import { createRoutes, notFound } from "./oauth/routes.ts";
import { signInTool, signOutTool } from "./oauth/sign-in-tool.ts";
import { type OAuthSettings, readSettings } from "./settings.ts";
import { createToolMaker } from "./tools.ts";

const REMINDER_MS = 10 * 60_000;

function prepareOAuth(services: McpServices, settings: OAuthSettings) {
  const authority = createAuthority(services.fetch, `${settings.baseUrl}/callback`);
  return { settings, authority, grants: createGrants(services, settings.keyring, authority) };
}

export function createMcp(services: McpServices): Mcp {
  const servers = Object.entries(services.servers);
  const serverNames = Object.keys(services.servers);
  const settings = readSettings(services);
  const oauth = settings && prepareOAuth(services, settings);
  const client = createClient(services.fetch, oauth?.grants);
  const catalog = createCatalog(services, client);
  const links = settings && createLinks(services, settings, catalog);
  const toolsOf = createToolMaker(serverNames, client, catalog, services.log);
  const remindedAt = new Map<string, number>();

  function remindOperator({ name }: Account): void {
    if (Date.now() - (remindedAt.get(name) ?? 0) < REMINDER_MS) return;
    remindedAt.set(name, Date.now());
    const address = `${settings?.baseUrl}/link?server=${encodeURIComponent(name)}`;
    const command = `curl -X POST -H "Authorization: Bearer $ADMIN_TOKEN" "${address}"`;
    services.log.warn(`The MCP server ${name} needs a sign-in. Open the link that this command prints: ${command}`);
  }

  function toolsFor(account: Account, offer: Offer): ToolSet | undefined {
    const nameOf = createNamer(account.name, serverNames, []);
    if (typeof offer === "object") {
      const tools = toolsOf(account, offer);
      if (!oauth || account.person === undefined) return tools;
      const name = nameOf("sign_out") in tools ? nameOf("sign_out_here") : nameOf("sign_out");
      return { ...tools, [name]: signOutTool(account, oauth.grants, catalog) };
    }
    if (offer === "down" || !links) return undefined;
    if (account.person === undefined) return void remindOperator(account);
    return { [nameOf("sign_in")]: signInTool(account, links, catalog, services.jobs.store.finish) };
  }

  return {
    async tools({ names, person, waitUntil }) {
      client.endIdleSessions(waitUntil);
      const accounts = servers.filter(([name]) => names.includes(name)).map((each) => accountOf(...each, person));
      const sets = await Promise.all(
        accounts.map((account) =>
          catalog
            .offer(account, waitUntil)
            .then((offer) => toolsFor(account, offer))
            .catch((error) =>
              services.log.error("An MCP server's tools are unusable", { server: account.name, error }),
            ),
        ),
      );
      const unavailable = accounts.filter((_, index) => !sets[index]).map((account) => account.name);
      return { tools: Object.assign({}, ...sets), unavailable };
    },
    async warm() {
      const common = servers.filter(([, server]) => server.oauth?.mode !== "user").map((each) => accountOf(...each));
      await Promise.allSettled(
        common.map(async (account) => (await catalog.warm(account)) === "signed-out" && remindOperator(account)),
      );
    },
    oauth: oauth && links ? createRoutes(services, { ...oauth, links, catalog }) : async () => notFound(),
  };
}
