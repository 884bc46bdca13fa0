// Builds the Node server, of this repository or of a project that has the package.
import { rm } from "node:fs/promises";
import { runProgram } from "../lib/hosts/node/process.ts";
import { buildServer } from "./build-server.ts";
import { ownImport, writtenEntry } from "./bundle-server.ts";
import { IS_SOURCE } from "./own-files.ts";

const outdir = process.argv[2] ?? "dist";

const projectServer = (config: string) => `
  import { runProgram } from ${ownImport("lib/hosts/node/process.ts")};
  import { serveAsProgram } from ${ownImport("lib/hosts/node/serve.ts")};
  await runProgram(async () => serveAsProgram((await import(${config})).default));`;

await runProgram(async () => {
  const entry = IS_SOURCE ? { entryPoints: { main: "api/_server.ts" } } : writtenEntry("main", projectServer);
  await rm(outdir, { recursive: true, force: true });
  await buildServer(outdir, entry);
});
