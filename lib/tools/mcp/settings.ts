import type { McpServer } from "../../config/options.ts";
import { ConfigError } from "../../contract/errors.ts";
import { type Keyring, readKeyring } from "../../support/keyring.ts";
import type { McpServices } from "./contract.ts";

export interface OAuthSettings {
  /** Where `/api/oauth` is reached from outside. */
  baseUrl: string;
  keyring: Keyring;
  adminToken: string | undefined;
}

function checkHeaders(name: string, { headers = {} }: McpServer): void {
  for (const [header, value] of Object.entries(headers)) {
    // The runtime's own complaint would quote the value.
    if (!/^[\w!#$%&'*+.^`|~-]+$/.test(header) || typeof value !== "string" || /[^\t -~]/.test(value)) {
      throw new ConfigError(`The header ${header} of the MCP server ${name} is not a valid HTTP header.`);
    }
  }
}

/** Checks the servers, and returns what OAuth needs if any of them uses it. */
export function readSettings({
  servers,
  environment: { env, PUBLIC_URL, ADMIN_TOKEN },
}: McpServices): OAuthSettings | undefined {
  for (const [name, server] of Object.entries(servers)) {
    checkHeaders(name, server);
    if (!server.oauth) continue;
    const needed = ["PUBLIC_URL", "ENCRYPTION_KEY", ...(server.oauth.mode === "shared" ? ["ADMIN_TOKEN"] : [])];
    const missing = needed.filter((variable) => !env[variable]);
    if (missing.length > 0) throw new ConfigError(`The MCP server ${name} uses OAuth. Set ${missing.join(" and ")}.`);
    if (server.oauth.clientSecret && !server.oauth.clientId) {
      throw new ConfigError(`mcpServers.${name}.oauth.clientSecret needs clientId.`);
    }
  }
  if (!Object.values(servers).some((server) => server.oauth)) return undefined;
  return { baseUrl: `${PUBLIC_URL}/api/oauth`, keyring: readKeyring(env), adminToken: ADMIN_TOKEN };
}
