// Runs before `npm start`, because the configuration and the knowledge are part of the build.
import { existsSync, globSync, statSync } from "node:fs";

const changedAt = (file: string) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;

const builtAt = changedAt("dist/server.js");
const sources = ["bot.config.ts", ...globSync("knowledge/**")];
// Without the dev dependencies, the build is from elsewhere and trusted.
const isStale = existsSync("node_modules/react") && sources.some((file) => changedAt(file) > builtAt);
if (!builtAt || isStale) await import("./build.ts");
