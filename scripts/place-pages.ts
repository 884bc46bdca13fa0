import { cp, rm } from "node:fs/promises";
import { IS_SOURCE, ownFile } from "./own-files.ts";

/** Puts the pages' files in a folder. The package has them ready, as its users have no React. */
export async function placePages(folder: string, { precompress = false } = {}): Promise<void> {
  if (IS_SOURCE) return void (await (await import("./build-web.ts")).buildWeb(folder, { precompress }));
  await rm(folder, { recursive: true, force: true });
  const filter = (path: string) => precompress || !path.endsWith(".gz");
  await cp(ownFile("lib/hosts/node/pages"), folder, { recursive: true, filter });
}
