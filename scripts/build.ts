// Builds the Node server, of this repository or of a project that has the package.
import { cp, rm } from "node:fs/promises";
import { runProgram } from "../lib/hosts/node/process.ts";
import { bundleServer, ownImport, writtenEntry } from "./bundle-server.ts";
import { IS_SOURCE, ownFile } from "./own-files.ts";
import { placePages } from "./place-pages.ts";
import { writeStarter } from "./write-starter.ts";

const outdir = process.argv[2] ?? "dist";

const projectServer = (config: string) => `
  import { runProgram } from ${ownImport("lib/hosts/node/process.ts")};
  import { serve } from ${ownImport("lib/hosts/node/serve.ts")};
  await runProgram(async () => serve((await import(${config})).default));`;

await runProgram(async () => {
  const entry = IS_SOURCE ? { entryPoints: { main: "api/_server.ts" } } : writtenEntry("main", projectServer);
  await rm(outdir, { recursive: true, force: true });
  await Promise.all([
    bundleServer(outdir, {
      ...entry,
      sourcemap: true,
      // These load files of their own at run time, or are large and rarely needed.
      external: ["@electric-sql/pglite", "js-redis-server", "@chat-adapter/discord", "pg", "@redis/client"],
    }),
    cp(ownFile("lib/store/migrations"), `${outdir}/migrations`, { recursive: true }),
    placePages(`${outdir}/pages`, { precompress: true }),
  ]);
  await writeStarter(outdir);
});
