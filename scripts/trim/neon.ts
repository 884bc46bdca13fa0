import type { Plugin } from "esbuild";
import { found, loadTrimmed, shakeable } from "./source.ts";

/** The package is one minified file, in which each function and class is given its name back by such a call. */
const NAMING = /^[\w$]+\(\s*[\w$]+,\s*"[^"]+"\s*\);?$/;

function replaced(source: string, pattern: RegExp, text: string): string {
  found(pattern.exec(source), String(pattern));
  return source.replace(pattern, () => text);
}

/** Workers have a Buffer of their own. */
const withoutBuffer = (source: string) =>
  replaced(source, /(?<=\?\s*globalThis\.\s*Buffer\s*:)\s*[\w$]+\(\s*\)\.\s*Buffer/, "undefined");

/** Hashing is only for a password on a socket, but it shares a module with the encoding of parameters. */
function withoutHashes(source: string): string {
  const [call, name] = found(/\b(\w+)\.\s*createHash\(\s*"md5"/.exec(source), "its use of MD5");
  const withoutImport = replaced(source, new RegExp(`(?<=var\\s+${name}\\s*=)\\s*\\([^;]+?\\)\\s*\\)`), "undefined");
  return withoutImport.replace(call, 'process.getBuiltinModule("node:crypto").createHash("md5"');
}

/** Drizzle imports `types`, which the package reaches through the whole of `pg`. */
function withDirectTypes(source: string): string {
  const types = found(/this\.\s*types\s*=\s*([\w$]+\(\s*\))/.exec(source)?.[1], "pg's own types");
  return replaced(source, /(?<=var\s+export_types\s*=)\s*[\w$]+\.\s*types/, types);
}

const trim = (source: string) => shakeable(withDirectTypes(withoutHashes(withoutBuffer(source))), NAMING);

/** Leaves out Neon's copy of `pg` and its WebSocket client, unless something imports `Pool` or `Client`. */
export const trimNeon: Plugin = {
  name: "trim-neon",
  setup(bundler) {
    bundler.onLoad({ filter: /@neondatabase[\\/]serverless[\\/]index\.mjs$/ }, ({ path }) => loadTrimmed(path, trim));
  },
};
