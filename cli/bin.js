#!/usr/bin/env node
// Plain JavaScript, so that a Node that is too old gets a newer one, or one sentence, and not a syntax error.
import { existsSync } from "node:fs";
import module from "node:module";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { reportFailure } from "../scripts/launch/failure.js";
import { ensureNode, isSupported, putFirstOnPath } from "../scripts/launch/node.js";
import { relaySignals, run } from "../scripts/launch/run.js";

const source = new URL("main.ts", import.meta.url);
const main = existsSync(source) ? source : new URL("../build/cli/main.js", import.meta.url);

async function runOnNewerNode() {
  relaySignals();
  const node = await ensureNode();
  putFirstOnPath(dirname(node));
  await run(node, [fileURLToPath(import.meta.url), ...process.argv.slice(2)], {});
}

if (isSupported(process.versions.node)) {
  module.enableCompileCache();
  await import(main.href);
} else await runOnNewerNode().catch(reportFailure);
