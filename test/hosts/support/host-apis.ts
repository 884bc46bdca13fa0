// As much of Vercel's and Cloudflare's APIs as their own tools use in a deploy.
import { Hono } from "hono";
import { serveOnLoopback } from "../../cli/support.ts";

export async function serveVercel(aliases) {
  const state = { variables: {}, files: [], deployed: [] };
  const team = { id: "team_1", slug: "acme", name: "Acme" };
  const deployment = {
    ...{ id: "dpl_1", name: "bot", url: "bot-abc-acme.vercel.app", readyState: "READY", target: "production" },
    ...{ alias: aliases, aliasAssigned: true, createdAt: Date.now(), creator: { uid: "user_1" }, regions: [] },
  };
  const app = new Hono()
    .get("/:v/user", (c) => c.json({ user: { id: "user_1", username: "dev", email: "dev@example.com" } }))
    .get("/:v/teams", (c) => c.json({ teams: [team], pagination: {} }))
    .get("/teams/:id", (c) => c.json(team))
    .get("/:v/teams/:id", (c) => c.json(team))
    .get("/:v/projects/:id", (c) => c.json({ id: "prj_1", name: "bot", accountId: team.id, framework: null }))
    .get("/projects/:id/custom-environments", (c) => c.json({ environments: [] }))
    .get("/:v/projects/:id/env", (c) =>
      c.json({
        envs: Object.keys(state.variables).map((key) => ({ id: key, key, type: "sensitive", target: ["production"] })),
      }),
    )
    .post("/:v/projects/:id/env", async (c) => {
      const { key, value, target, type } = await c.req.json();
      if (key in state.variables && !c.req.query("upsert")) return c.json({ error: { code: "ENV_CONFLICT" } }, 400);
      if (type === "sensitive" && String(target) === "production") state.variables[key] = value;
      return c.json({});
    })
    .post("/:v/deployments", async (c) => {
      const { files, target } = await c.req.json();
      state.files = files.map(({ file }) => file);
      state.deployed.push(target);
      return c.json(deployment);
    })
    .get("/:v/deployments/:id", (c) => c.json(deployment))
    .get("/:v/deployments/:id/builds", (c) => c.json({ builds: [] }))
    .notFound((c) => c.json({ error: { code: "not_found" } }, 404));
  return { state, api: await serveOnLoopback(app.fetch) };
}

export async function serveCloudflare() {
  const state = { secrets: {}, uploads: 0 };
  const answer = (result) => Response.json({ success: true, errors: [], messages: [], result });
  const account = "/accounts/:account/workers";
  const app = new Hono()
    .get("/user/tokens/verify", () => answer({ status: "active" }))
    .get("/user", () => answer({ email: "dev@example.com" }))
    .get("/accounts", () => answer([{ id: "account1", name: "Acme" }]))
    .get("/memberships", () => answer([{ account: { id: "account1", name: "Acme" } }]))
    .get(`${account}/subdomain`, () => answer({ subdomain: "acme" }))
    .get(`${account}/scripts`, () => answer([]))
    .post(`${account}/scripts/:name/assets-upload-session`, () => answer({ jwt: "assets", buckets: [] }))
    .put(`${account}/scripts/:name`, async (c) => {
      const { bindings } = JSON.parse(/^\{".*"bindings".*/m.exec(await c.req.text())[0]);
      for (const { type, name, text } of bindings) if (type === "secret_text") state.secrets[name] = text;
      state.uploads++;
      return answer({ id: "bot", deployment_id: "0".repeat(32), startup_time_ms: 1 });
    })
    .put(`${account}/scripts/:name/secrets`, async (c) => {
      const { name, text } = await c.req.json();
      state.secrets[name] = text;
      return answer({ name });
    })
    .put(`${account}/scripts/:name/schedules`, () => answer({}))
    .on(["GET", "POST"], `${account}/scripts/:name/subdomain`, () => answer({ enabled: true, previews_enabled: true }))
    .notFound((c) => c.json({ success: false, errors: [{ code: 10007, message: "No such Worker" }] }, 404));
  return { state, api: await serveOnLoopback(app.fetch) };
}
