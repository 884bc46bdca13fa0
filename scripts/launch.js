// Runs `node` with the given arguments, after fetching a Node that is new enough and the packages, so that a fresh clone
// needs no set-up. This file and those in launch/ are plain JavaScript without dependencies, because they run first.
import { fileURLToPath } from "node:url";
import { ensureDependencies } from "./launch/dependencies.js";
import { ensureNode } from "./launch/node.js";
import { relaySignals, reportFailure, run } from "./launch/run.js";

async function launch() {
  process.chdir(fileURLToPath(new URL("..", import.meta.url)));
  relaySignals();
  const node = await ensureNode();
  await ensureDependencies();
  await run(node, process.argv.slice(2));
}

launch().catch(reportFailure);
