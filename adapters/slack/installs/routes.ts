import { createBrowserFlows } from "../../../lib/support/browser-flows.ts";
import { randomSecret } from "../../../lib/support/crypto.ts";
import { page } from "../../../lib/support/notice-page.ts";
import { createSecretSafe, type SafeServices } from "../../../lib/support/safe.ts";
import { CALLBACK_PATH } from "../manifest.ts";
import type { Installation, OAuth } from "./oauth.ts";

const INSTALL_PATH = "/api/slack/install";
const START_AGAIN = "Open the install link again.";

interface InstallServices extends SafeServices {
  prefix: string;
  publicUrl: string;
  isOpen: boolean;
  scopes: string[];
  oauth: OAuth;
  save(id: string, installation: Installation): Promise<void>;
}

const uninvited = (cookie?: string) =>
  page(
    403,
    "This link does not work",
    "The app is installed by invitation, and each link works once, for a limited time. Ask whoever runs it for a new one.",
    cookie ? { cookie } : {},
  );

export function createInstallRoutes({ prefix, publicUrl, isOpen, scopes, oauth, save, ...services }: InstallServices) {
  const { log } = services;
  const invites = createSecretSafe<{ expiresAt: number }>(`${prefix}:invite`, services);
  const flows = createBrowserFlows<{ invite: string | null }>(prefix, publicUrl, services);
  const redirectUri = publicUrl + CALLBACK_PATH;

  /** Link previews fetch this, so the invitation is not spent here. */
  async function begin({ url }: Request): Promise<Response> {
    const invite = new URL(url).searchParams.get("invite");
    if (!isOpen && !(invite && (await invites.get(invite)))) return uninvited();
    const state = randomSecret();
    const cookie = await flows.begin(state, { invite: isOpen ? null : invite });
    const location = oauth.authorizeUrl(scopes, redirectUri, state);
    return new Response(null, {
      status: 302,
      headers: { location, "set-cookie": cookie, "cache-control": "no-store" },
    });
  }

  async function finish(request: Request): Promise<Response> {
    const ended = await flows.end(request);
    if (!ended)
      return page(400, "This install cannot be finished", `It is over, or began in another browser. ${START_AGAIN}`);
    const { flow, cookie } = ended;
    const code = new URL(request.url).searchParams.get("code");
    if (!code) return page(400, "Not installed", `Slack gave no access. ${START_AGAIN}`, { cookie });
    // It is taken first, so that two browsers cannot both use it, and given back if nothing comes of it.
    const invitation = flow.invite ? await invites.take(flow.invite) : undefined;
    if (!isOpen && !invitation) return uninvited(cookie);
    try {
      const { id, installation } = await oauth.install(code, redirectUri);
      await save(id, installation);
      log.info("A Slack workspace installed the app", { workspaceId: id });
      const text =
        "You can close this page. In Slack, send the bot a message, or invite it to a channel and mention it.";
      return page(200, `Installed in ${installation.name ?? id}`, text, { cookie });
    } catch (error) {
      if (invitation) await invites.set(flow.invite, invitation, Math.max(1, invitation.expiresAt - Date.now()));
      throw error;
    }
  }

  return {
    async invite(ttlMs: number): Promise<string> {
      const secret = randomSecret();
      await invites.set(secret, { expiresAt: Date.now() + ttlMs }, ttlMs);
      return `${publicUrl}${INSTALL_PATH}?invite=${secret}`;
    },

    route(request: Request): Promise<Response> | undefined {
      const { pathname } = new URL(request.url);
      const step = pathname.endsWith(INSTALL_PATH) ? begin : pathname.endsWith(CALLBACK_PATH) ? finish : undefined;
      if (!step || request.method !== "GET") return undefined;
      return step(request).catch((error: unknown) => {
        log.error("A Slack install failed", { error });
        return page(502, "The install failed", `${START_AGAIN} The bot's log has the reason.`);
      });
    },
  };
}
