// npm run bench -- [suite...] [--large] [--minutes 30]
import "../testing/loopback-only.ts";
import { cpus } from "node:os";
import { parseArgs } from "node:util";
import type { Setting } from "./session.ts";
import { soak } from "./soak/index.ts";
import { openStores } from "./stores.ts";
import { cli } from "./suites/cli.ts";
import { files } from "./suites/files.ts";
import { growth } from "./suites/growth.ts";
import { load } from "./suites/load.ts";
import { discord, slack } from "./suites/platforms.ts";
import { onHosts, operatorConsole, page, ScriptFailed, Skipped, search, webSearch } from "./suites/scripts.ts";
import { approvals, tools } from "./suites/tools.ts";
import { web } from "./suites/web.ts";

const BY_DEFAULT = {
  ...{ slack, discord, web, page, tools, approvals, files, search, console: operatorConsole, cli },
  ...{ "web-search": webSearch, hosts: onHosts("latency.js"), growth },
};
const WHEN_NAMED = {
  load,
  "worker-load": onHosts("worker-load.js"),
  "worker-usage": onHosts("worker-usage.js"),
  soak: ({ stores }: Setting) => soak(stores, minutes),
};
const SUITES: Record<string, (setting: Setting) => Promise<void>> = { ...BY_DEFAULT, ...WHEN_NAMED };

const USAGE = `Usage: npm run bench -- [suite...] [options]
  Run by default   ${Object.keys(BY_DEFAULT).join(", ")}
  Run when named   ${Object.keys(WHEN_NAMED).join(", ")}
  --large          a million rows, and conversations of 10,000 messages
  --minutes N      how long the soak lasts (30)
  --help, -h       print this`;

function refuse(problem: string): never {
  console.error(`${problem}\n${USAGE}`);
  process.exit(2);
}

function readArguments() {
  const options = {
    large: { type: "boolean", default: false },
    minutes: { type: "string", default: "30" },
    help: { type: "boolean", short: "h" },
  } as const;
  try {
    return parseArgs({ allowPositionals: true, options });
  } catch (error) {
    return refuse((error as Error).message);
  }
}

const { values, positionals } = readArguments();
if (values.help) {
  console.log(USAGE);
  process.exit(0);
}
const minutes = Number(values.minutes);
if (!(minutes >= 1 && minutes <= 1440)) refuse("--minutes must be from 1 to 1440.");
for (const name of positionals) if (!Object.hasOwn(SUITES, name)) refuse(`There is no suite called "${name}".`);

// Without a handler, a signal would skip the clean-up that stops the stores.
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(130));

const stores = await openStores();
console.log(`Node ${process.versions.node} on ${cpus().length} x ${cpus()[0]?.model}. Stores: ${stores.description}.`);
for (const name of positionals.length ? positionals : Object.keys(BY_DEFAULT)) {
  try {
    await SUITES[name]?.({ stores, isLarge: values.large });
  } catch (error) {
    if (error instanceof Skipped) console.log(`\nSkipped ${name}: ${error.message}`);
    else {
      console.error(`\n${name} failed:`, error instanceof ScriptFailed ? error.message : error);
      process.exitCode = 1;
    }
  }
}
await stores.close();
console.log(`\nIt took ${Math.round(process.uptime())} s.`);
// A suite that failed may have left a request waiting.
process.exit();
