import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { builtPages } from "./web.ts";

const gzipped = (path) => gzipSync(readFileSync(path)).length;

it("loads at most 200 KiB of script at first, without the editor, the highlighter, the diff or KaTeX", async () => {
  const { outputs } = (await builtPages()).metafile;
  const first = new Set(Object.keys(outputs).filter((path) => path.endsWith("/chat.js")));
  for (const path of first) {
    for (const each of outputs[path].imports) if (each.kind === "import-statement") first.add(each.path);
  }
  const sourcesOf = (paths) => paths.flatMap((path) => Object.keys(outputs[path].inputs)).join("\n");
  expect(sourcesOf([...first])).toContain("node_modules/react-dom/");
  for (const name of ["@tiptap/core", "highlight.js", "diff", "katex"]) {
    expect(sourcesOf(Object.keys(outputs))).toContain(`node_modules/${name}/`);
    expect(sourcesOf([...first])).not.toContain(`node_modules/${name}/`);
  }
  expect([...first].reduce((sum, path) => sum + gzipped(path), 0)).toBeLessThanOrEqual(200 * 1024);
});

it("keeps the script for other sites under 2 KiB", async () => {
  expect(gzipped(`${(await builtPages()).folder}/embed.js`)).toBeLessThan(2048);
});
