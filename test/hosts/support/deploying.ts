import { onTestFinished } from "vitest";
import { COMMANDS } from "../../../cli/discord-app.ts";
import { presentVariables } from "../../../lib/support/parse.ts";
import { serveApplication } from "../../cli/discord-application.ts";
import { config, createProject, envFile, serveOnLoopback } from "../../cli/support.ts";
import { serveFakes } from "../../support/serve-fakes.ts";

/** It has each character that a shell, wrangler or Compose would read as something else. */
export const INSTRUCTIONS = 'Prices are in $USD, as in "$5" # or \\$6\\n.\nIt\'s \u{24}{HOME}.';

/** A project as the guided set-up leaves it, with `production` filled in, and a bot that is up at `url`. */
export async function createDeployable(files, production = {}) {
  const fakes = await serveFakes();
  onTestFinished(fakes.close);
  const discord = await serveApplication(fakes.discord);
  discord.commands.global = COMMANDS;
  discord.application.interactions_endpoint_url = null;
  const health = { ok: true };
  const url = await serveOnLoopback(async (request) => {
    if (request.url.endsWith("/v2/keys")) return Response.json({ current: "sig_current" });
    return request.url.endsWith("/api/health") ? Response.json(health) : new Response(await request.text());
  });
  const { SLACK_SIGNING_SECRET, ...shared } = presentVariables({
    ...fakes.env,
    ...discord.env,
    ADMIN_TOKEN: "the-admins-own-token",
  });
  const development = {
    SLACK_APP_TOKEN: fakes.slack.socketEnv.SLACK_APP_TOKEN,
    EMBEDDED_STORES: "true",
    NODE_ENV: "development",
    PORT: "4000",
    REDIS_URL: "redis://localhost:1",
  };
  const project = await createProject({
    "bot.config.ts": config(),
    ".env": envFile({ ...shared, ...development, INSTRUCTIONS: `\`${INSTRUCTIONS}\`` }),
    ".env.production": envFile({ SLACK_SIGNING_SECRET, ...production }),
    ...files,
  });
  const expected = { ...shared, INSTRUCTIONS, SLACK_SIGNING_SECRET, ...production };
  return { fakes, discord, health, url, project, expected };
}
