import { LRUCache } from "lru-cache";
import type { Installed } from "../../../lib/contract/account.ts";
import type { AdapterServices } from "../../../lib/contract/adapter.ts";
import { ConfigError, unlessCode } from "../../../lib/contract/errors.ts";
import { upTo } from "../../../lib/support/cache.ts";
import { baseUrl } from "../../../lib/support/fields.ts";
import { readKeyring } from "../../../lib/support/keyring.ts";
import { parseConfig } from "../../../lib/support/parse.ts";
import { createSafe, UNREADABLE } from "../../../lib/support/safe.ts";
import { createSlackApi, DEAD_TOKEN } from "../api.ts";
import { isOrganisationId, lookUpLimit, type TimeLimit } from "../directory.ts";
import type { Link } from "../locate.ts";
import { isOptionalUse, scopesFor } from "../manifest.ts";
import type { SlackSettings } from "../options.ts";
import { type App, createWorkspace, type Workspaces } from "../workspace.ts";
import { createCredentials, NOT_INSTALLED, retryUncertain } from "./credentials.ts";
import { createOAuth, type Installation } from "./oauth.ts";
import { createInstallRoutes } from "./routes.ts";

const CACHED_WORKSPACES = 2000;
/** Each costs a call to Slack. */
const MAX_GUESSES = 10;

const unlessGone = unlessCode([...DEAD_TOKEN, NOT_INSTALLED]);

function problemOf(installation: Installation | undefined, scopes: string[]): string | undefined {
  if (!installation) return `Its token ${UNREADABLE}`;
  if (installation.expiresAt && !installation.refreshToken)
    return "Slack will not renew its token. It must install the app again.";
  const missing = scopes.filter((scope) => !installation.scopes.includes(scope));
  return missing.length ? `It has not granted ${missing.join(", ")}. It must install the app again.` : undefined;
}

/** Serves each workspace or organisation that installs the app. */
export function manyWorkspaces(app: App, settings: SlackSettings, services: AdapterServices): Workspaces {
  const { env, vault, log, fetch, needs, onInstallation } = services;
  const missing = ["ENCRYPTION_KEY", "PUBLIC_URL"].filter((name) => !env[name]);
  if (missing.length)
    throw new ConfigError(`SLACK_CLIENT_ID lets workspaces install the bot. Set ${missing.join(" and ")}.`);
  const publicUrl = parseConfig(baseUrl, env.PUBLIC_URL, "PUBLIC_URL");
  const client = { client_id: settings.clientId ?? "", client_secret: settings.clientSecret ?? "" };
  const isOpen = settings.installs === "open";
  const uses = scopesFor(needs, settings);
  const scopes = Object.keys(uses);
  const essential = scopes.filter((scope) => !isOptionalUse(uses[scope]));
  const prefix = `slack:${services.name}`;
  const tokenServices = {
    vault,
    log,
    prefix,
    keyring: readKeyring(env),
    oauth: createOAuth(app.apiUrl, client, fetch),
  };
  // A token that cannot be decrypted must not pass for an uninstall.
  const safe = createSafe<Installation>(`${prefix}:installation`, tokenServices, { isStrict: true });

  function create(id: string) {
    const credentials = createCredentials(id, { ...tokenServices, safe });
    return { credentials, ...createWorkspace(app, credentials, id) };
  }
  const cache = new LRUCache<string, ReturnType<typeof create>>({ ...upTo(CACHED_WORKSPACES), memoMethod: create });
  const workspace = (id: string) => cache.memo(id);

  async function save(id: string, installation: Installation): Promise<void> {
    const self = createSlackApi(app.apiUrl, { current: () => installation.token }, fetch).call("auth.test", {});
    const hostname = await lookUpLimit()(self).then(
      ({ url = "" }) => URL.parse(url)?.hostname,
      () => undefined,
    );
    await retryUncertain(() => safe.set(id, { ...installation, hostname }));
    workspace(id).credentials.forget();
    await onInstallation?.(id, true);
  }

  async function drop(id: string, seen: Installation | undefined, isUninstalled: boolean): Promise<void> {
    const kept = await safe.update(id, (stored) => (stored.installedAt === seen?.installedAt ? undefined : stored));
    workspace(id).credentials.forget();
    if (kept) return;
    if (seen) log.info("A Slack workspace's token was deleted", { workspaceId: id, isUninstalled });
    if (!isUninstalled) return;
    await onInstallation?.(id, false);
    if (await safe.get(id)) await onInstallation?.(id, true);
  }

  /** These events can come late, after the app was installed again. So Slack is asked about the present token. */
  async function onRevoked(id: string, isUninstalled: boolean): Promise<void> {
    const { credentials, api } = workspace(id);
    const seen = await credentials.read();
    if (seen && (await api.call("auth.test", {}).catch(unlessGone))) return;
    await drop(id, seen, isUninstalled);
  }

  async function remove(id: string): Promise<boolean> {
    const { credentials, api } = workspace(id);
    const seen = await credentials.read();
    if (!seen) return false;
    await api.call("apps.uninstall", client).catch(unlessGone);
    await drop(id, seen, true);
    return true;
  }

  async function isInstalled(id: string, inTime: TimeLimit): Promise<boolean> {
    // If Postgres does not say, storing the message fails too, or else its turn finds out.
    const isStranger = await inTime(workspace(id).credentials.read()).then(
      (found) => !found,
      () => false,
    );
    if (isStranger)
      log.warn("A message came from a Slack workspace that has not installed the app", { workspaceId: id });
    return !isStranger;
  }

  async function candidates(link?: Pick<Link, "team" | "hostname">): Promise<string[]> {
    const all = await safe.list();
    const named = all.filter(({ id, value }) => !link || id === link.team || value?.hostname === link.hostname);
    // An organisation's links can bear the name of any of its workspaces, and a workspace can change its own.
    const guesses = all.filter(({ id }) => all.length === 1 || isOrganisationId(id)).slice(0, MAX_GUESSES);
    return (named.length ? named : guesses).map(({ id }) => id);
  }

  const list = async (): Promise<Installed[]> =>
    (await safe.list()).map(({ id, value }) => ({
      id,
      name: value?.name,
      isOrganisation: isOrganisationId(id),
      installedAt: value?.installedAt,
      problem: problemOf(value, essential),
    }));

  const { route, invite } = createInstallRoutes({ ...tokenServices, publicUrl, isOpen, scopes, save });
  return {
    get: workspace,
    candidates,
    onRevoked,
    hasOneToken: false,
    // Where installs are by invitation, a stranger's message must not reach the model even once.
    serves: (id, inTime) => isOpen || workspace(id).credentials.isKnown() || isInstalled(id, inTime),
    abilities: {
      routes: { handle: route },
      account: { installations: { list, invite, remove } },
      lifecycle: {
        // This runs beside the model's first call, so the token is at hand by the first words.
        async open(place) {
          await workspace(place.workspaceId).credentials.current();
          return place;
        },
      },
    },
  };
}
