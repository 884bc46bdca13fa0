// Wrangler runs this before `deploy` and `dev`, with the Worker's entry as its argument.
import { runProgram } from "../lib/hosts/node/process.ts";
import { bundleWorker } from "./bundle-worker.ts";
import { checkWorkerDatabase } from "./check-worker-database.ts";
import { placePages } from "./place-pages.ts";

const UPLOADS = ["deploy", "versions upload"];

await runProgram(async () => {
  await Promise.all([
    bundleWorker(process.argv[2] ?? "api/_worker.ts", ".wrangler/build"),
    placePages(".wrangler/assets/threadline"),
    UPLOADS.includes(process.env.WRANGLER_COMMAND ?? "") && checkWorkerDatabase(),
  ]);
});
