// Every npm script starts here, so that a fresh clone needs no set-up. This file and those in launch/ are plain
// JavaScript without dependencies, because they run before the right Node or any package is there.
import path from "node:path";
import { fileURLToPath } from "node:url";
import { ensureDependencies } from "./launch/dependencies.js";
import { reportFailure } from "./launch/failure.js";
import { ensureNode, putFirstOnPath } from "./launch/node.js";
import { relaySignals, run } from "./launch/run.js";
import { planTask } from "./launch/tasks.js";

/** @param {string[]} argv The task's name, then extra arguments for its last step. */
async function launch([name = "", ...extra]) {
  process.chdir(fileURLToPath(new URL("..", import.meta.url)));
  const steps = planTask(name);
  relaySignals();
  const node = await ensureNode();
  putFirstOnPath(path.dirname(node));
  await ensureDependencies({ dev: steps.some((step) => !step.production) });
  for (const [index, step] of steps.entries()) {
    await run(node, [...step.args(), ...(index === steps.length - 1 ? extra : [])], { env: step.env });
  }
}

launch(process.argv.slice(2)).catch(reportFailure);
