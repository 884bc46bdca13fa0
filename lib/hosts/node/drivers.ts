import { join } from "node:path";
import type { Drivers } from "../../store/connect.ts";
import { folderStore } from "../../store/files/folder.ts";
import { tcp } from "../../store/tcp-drivers.ts";

/** Each is loaded only when it is the one in use. */
export const nodeDrivers: Drivers = {
  tcp,
  // Several instances need a folder that they share, so only one that is on its own has a default.
  files({ environment: { FILES_DIR, DATA_DIR, DATABASE_URL, isDevelopment } }) {
    const folder = FILES_DIR ?? (isDevelopment || !DATABASE_URL ? join(DATA_DIR, "files") : undefined);
    return folder ? folderStore(folder) : undefined;
  },
  embedded: {
    postgres: async (folder) => (await import("../../store/postgres/embedded.ts")).openEmbeddedPostgres(folder),
    redis: async () => (await import("../../store/redis/embedded.ts")).openEmbeddedRedis(),
  },
};
