import { botAddress } from "../address.ts";
import { command, wholeNumber } from "../command.ts";
import type { Finding } from "../doctor/check.ts";
import { EXIT } from "../failure.ts";
import { HOST_TITLES, HOSTS, type HostName } from "../hosts.ts";
import { oneLine } from "../terminal.ts";
import { STORE_ARGS } from "../variables.ts";

function table(findings: Finding[]): string[] {
  const width = Math.max(...findings.map(({ check }) => check.length));
  const row = (status: string, check: string, text: string) =>
    `${status.padEnd(4)}  ${check.padEnd(width)}  ${oneLine(text)}`;
  return findings.flatMap((it) =>
    "fix" in it
      ? [row(it.status.toUpperCase(), it.check, it.message), row("", "", `Fix: ${it.fix}`)]
      : row(it.status, it.check, it.message),
  );
}

const counted = (count: number, thing: string) => `${count || "no"} ${thing}${count === 1 ? "" : "s"}`;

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
    const count = (wanted: Finding["status"]) => report.findings.filter(({ status }) => status === wanted).length;
    const total = `Checked for ${report.mode} on ${HOST_TITLES[report.host]}: ${counted(count("fail"), "fault")}, ${counted(count("warn"), "warning")}.`;
    return {
      data: { ok: !count("fail"), ...report },
      text: [...table(report.findings), "", total].join("\n"),
      exitCode: count("fail") ? EXIT.failed : 0,
    };
  },
});
