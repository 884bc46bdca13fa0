// Unlike node:fs/promises, this loads on first use, which spares each start 3 ms.
import { promises as fs } from "node:fs";
import { join, resolve } from "node:path";
import type { FileStore } from "../../contract/files.ts";
import { streamOf } from "../../support/bytes.ts";
import { checkedKey } from "./keys.ts";

/** Keeps each object as one file in the folder, which only the process's user can read. */
export function folderStore(path: string): FileStore {
  const folder = resolve(path);
  // With no subfolders, a key can be the prefix of another, and deleting leaves nothing behind.
  const fileOf = (key: string) => join(folder, checkedKey(key).replaceAll("/", "~"));

  return {
    async put(key, bytes) {
      const file = fileOf(key);
      const unfinished = join(folder, `.${crypto.randomUUID()}`);
      await fs.mkdir(folder, { recursive: true, mode: 0o700 });
      try {
        await fs.writeFile(unfinished, bytes, { mode: 0o600, flush: true });
        await fs.rename(unfinished, file);
      } finally {
        await fs.rm(unfinished, { force: true });
      }
    },
    async get(key) {
      try {
        // Read whole, as it is small, so that a stream which nobody finishes holds no file open.
        return streamOf(await fs.readFile(fileOf(key)));
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
        throw error;
      }
    },
    async delete(keys) {
      await Promise.all(keys.map(fileOf).map((file) => fs.rm(file, { force: true })));
    },
  };
}
