import { botAddress } from "../address.ts";
import { command, wholeNumber } from "../command.ts";
import { isSound, reportText } from "../doctor/report.ts";
import { EXIT } from "../failure.ts";
import { HOSTS, type HostName } from "../hosts.ts";
import { STORE_ARGS } from "../variables.ts";

export default command({
  args: {
    url: { type: "string", valueHint: "address", description: "Where the bot is deployed. Default: PUBLIC_URL" },
    host: { type: "enum", options: [...HOSTS], description: "Default: the one whose file the project has, or node" },
    production: { type: "boolean", description: "Judge it as a deployment, even without DATABASE_URL" },
    live: {
      type: "string",
      valueHint: "channel",
      description: "Also post, edit and delete trial messages in this channel",
    },
    timeout: { type: "string", valueHint: "seconds", default: "20", description: "The time that each check may take" },
    ...STORE_ARGS,
  },
  examples: ["--dotenv .env.production --url https://bot.example.com", "--live C0123456789"],
  async run({ url, host, production, live, timeout, dotenv, embedded }) {
    const given = {
      url: url && botAddress(url),
      timeoutMs: wholeNumber("timeout", timeout, 1, 600) * 1000,
      host: host as HostName | undefined,
    };
    const report = await (await import("../doctor/examine.ts")).examine({
      ...given,
      live,
      production,
      dotenv,
      embedded,
    });
    const ok = isSound(report);
    return { data: { ok, ...report }, text: reportText(report), exitCode: ok ? 0 : EXIT.failed };
  },
});
