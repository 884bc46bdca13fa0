// `threadline deploy` with the real `vercel` and `wrangler`, against fakes of their APIs. It takes a minute, so it
// runs only with DEPLOY_TOOLS=1: do that after a change to cli/deploy, or to the version of either tool.
import { mkdirSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { BY_HOST } from "../../cli/init/host-templates.ts";
import { realStoreEnv } from "../support/real/index.ts";
import { LOOPBACK_ONLY } from "../support/server-process.ts";
import { createDeployable } from "./support/deploying.ts";
import { serveCloudflare, serveVercel } from "./support/host-apis.ts";
import { installCli, QUIET } from "./support/vercel-build.ts";

const withTools = test.runIf(process.env.DEPLOY_TOOLS);

const shellIn = ({ folder }) => ({
  PATH: process.env.PATH,
  HOME: join(folder, ".threadline"),
  NODE_OPTIONS: LOOPBACK_ONLY.join(" "),
});

withTools("vercel takes the variables as they are, and none of their files", async () => {
  const { project, url, expected } = await createDeployable(BY_HOST.vercel.files("bot"), await realStoreEnv());
  const { api, state } = await serveVercel(["bot-acme.vercel.app", new URL(url).host]);
  state.variables = { QSTASH_TOKEN: "of the marketplace", MODEL: "an/earlier-one" };
  project.write(".threadline/.local/share/com.vercel.cli/config.json", JSON.stringify({ api }));
  mkdirSync(join(project.folder, "node_modules/.bin"), { recursive: true });
  symlinkSync(await installCli(), join(project.folder, "node_modules/.bin/vercel"));
  const env = { ...shellIn(project), ...QUIET, VERCEL_ORG_ID: "team_1", VERCEL_PROJECT_ID: "prj_1" };

  const signedOut = await project.run(["deploy"], env);
  expect(signedOut).toMatchObject({ code: 1, stderr: expect.stringContaining("set VERCEL_TOKEN") });
  const done = await project.run(["deploy"], { ...env, VERCEL_TOKEN: "token" });
  expect(state.variables).toEqual({ ...expected, QSTASH_TOKEN: "of the marketplace" });
  expect(state.deployed).toEqual(["production"]);
  expect(state.files.filter((file) => file.startsWith(".env"))).toEqual([]);
  expect(done.stdout).toContain(`Deployed at ${url}`);
});

withTools("wrangler builds the Worker, takes the variables as they are, and tells its address", async () => {
  const files = BY_HOST.cloudflare.files("bot");
  const build = `node ${resolve("scripts/build-worker.ts")} ${resolve("api/_worker.ts")}`;
  const toml = files["wrangler.toml"]
    .replace(/^command = .*/m, `command = "${build}"`)
    .replace("# MODEL = ", "MODEL = ");
  const { project, url, expected } = await createDeployable({ "wrangler.toml": toml }, await realStoreEnv());
  symlinkSync(resolve("node_modules"), join(project.folder, "node_modules"));
  const { api, state } = await serveCloudflare();
  const env = {
    ...shellIn(project),
    CLOUDFLARE_API_BASE_URL: api,
    WRANGLER_SEND_METRICS: "false",
    WRANGLER_HIDE_BANNER: "true",
  };

  const signedOut = await project.run(["deploy"], env);
  expect(signedOut).toMatchObject({ code: 1, stderr: expect.stringContaining("set CLOUDFLARE_API_TOKEN") });
  const done = await project.run(["deploy", "--url", url], { ...env, CLOUDFLARE_API_TOKEN: "token" });
  expect(state).toEqual({ uploads: 1, secrets: { ...expected, PUBLIC_URL: "https://bot.acme.workers.dev" } });
  expect(done.code).toBe(0);
  for (const name of ["SLACK_BOT_TOKEN", "ADMIN_TOKEN"]) expect(done.stderr).not.toContain(expected[name]);
});
