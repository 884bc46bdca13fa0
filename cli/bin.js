#!/usr/bin/env node
// Plain JavaScript, so that a Node that is too old gets a newer one, or one sentence, and not a syntax error.
import { existsSync } from "node:fs";
import module from "node:module";
import { fileURLToPath } from "node:url";
import { ensureNode, isSupported } from "../scripts/launch/node.js";
import { relaySignals, reportFailure, run } from "../scripts/launch/run.js";

const source = new URL("main.ts", import.meta.url);
const main = existsSync(source) ? source : new URL("../build/cli/main.js", import.meta.url);

async function runOnNewerNode() {
  relaySignals();
  await run(await ensureNode(), [fileURLToPath(import.meta.url), ...process.argv.slice(2)]);
}

if (isSupported(process.versions.node)) {
  module.enableCompileCache();
  await import(main.href);
} else await runOnNewerNode().catch(reportFailure);
