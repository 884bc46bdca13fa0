import { isInTheClear, isLoopback } from "../address.ts";
import { type Check, fail, ok, type Setup, skip, warn } from "./check.ts";

const THERE = "Mend that where the bot is deployed.";

export const publicUrlCheck = (setup: Setup): Check => ({
  name: "Public URL",
  ifUnreachable: `Check that the bot runs at ${setup.publicUrl}, with a valid certificate, or change PUBLIC_URL.`,
  async *run() {
    const { publicUrl: url, environment } = setup;
    if (!url) return yield skip("Set PUBLIC_URL, or give --url, to have the deployed bot checked.");
    const needsHttps = "Set PUBLIC_URL to the bot's https address.";
    if (isInTheClear(url)) return yield fail(`${url} is plain http, which Slack and Discord refuse.`, needsHttps);
    if (isLoopback(url) && !environment.isDevelopment) yield warn(`Only this machine can reach ${url}.`, needsHttps);

    const response = await fetch(`${url}/api/health`, { redirect: "manual" });
    const moved = response.headers.get("location");
    if (moved)
      return yield fail(`${url} redirects to ${moved}.`, "Use the final address: webhooks follow no redirect.");
    const health = await response.json().catch(() => undefined);
    if (typeof health?.ok !== "boolean") {
      const fix = "Check the address, and that no sign-in page or deployment protection stands before /api.";
      return yield fail(`${url}/api/health gave HTTP ${response.status}, and not the bot's answer.`, fix);
    }
    yield health.ok ? ok(`The bot at ${url} is healthy.`) : fail(`The bot at ${url} says: ${health.problem}`, THERE);
    for (const warning of health.warnings ?? []) yield warn(`The bot at ${url} says: ${warning}`, THERE);
  },
});
