import { expect } from "vitest";
import { createVault } from "../../lib/store/vault.ts";

export const BOT = "https://127.0.0.1:7";
export const ANSWER = "This is the fake model's answer.";
export const ENV = { PUBLIC_URL: BOT, ENCRYPTION_KEY: "k".repeat(32), ADMIN_TOKEN: "the-admin-token-1" };

/** Opens an install link in a browser, which then approves it in that workspace. `visit` fetches from the bot. */
export async function approve(visit, link, workspace) {
  const response = await visit(link);
  expect(response.status).toBe(302);
  const headers = { cookie: response.headers.get("set-cookie").split(";")[0] };
  const callback = workspace.approveInstall(response.headers.get("location"));
  return { response, headers, callback, finish: () => visit(callback, { headers }) };
}

/** A bot that workspaces install. `env` can be changed before another instance is started. */
export async function distributed(start, { env: more, ...options } = {}) {
  const env = {};
  const world = await start({ ...options, env });
  await world.instance.stop(0);
  Object.assign(env, world.slack.oauthEnv, ENV, more);
  await world.start();
  const visit = (url, init, to) => world.post(new Request(url, init), to);

  async function admin(method, path, body) {
    const headers = { authorization: `Bearer ${ENV.ADMIN_TOKEN}` };
    const response = await visit(`${BOT}/api/admin${path}`, { method, headers, body: body && JSON.stringify(body) });
    return { status: response.status, ...(await response.json()) };
  }
  const invite = async (body) => (await admin("POST", "/workspaces/invites", body)).url;

  return Object.assign(world, {
    env,
    visit,
    admin,
    invite,
    vault: createVault(world.stores.db, world.id),
    installed: async () => (await admin("GET", "/workspaces")).workspaces,
    async install(workspace = world.slack) {
      const { finish } = await approve(visit, await invite(), workspace);
      expect((await finish()).status).toBe(200);
      return workspace;
    },
    /** What the bot answers to a mention in that workspace. */
    async answers(workspace, options) {
      const sent = workspace.mention("Hi");
      await world.ask(sent, options);
      return workspace.botMessages(sent).map(({ text }) => text);
    },
  });
}
