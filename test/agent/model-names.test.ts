import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { SUGGESTED } from "../../lib/config/agents.ts";

const NAME = /\b(?:anthropic\/claude|openai\/(?:gpt|whisper|o\d)|google\/gemini)[\w.-]*\w/g;
const read = (path) => readFileSync(path, "utf8");
const filesIn = (folder, ending) =>
  readdirSync(folder, { recursive: true }).flatMap((name) => (name.endsWith(ending) ? `${folder}/${name}` : []));

test("the templates, the docs and the source name no model but the suggested ones", () => {
  const sources = ["lib", "cli", "adapters", "testing"].flatMap((folder) => filesIn(folder, ".ts"));
  const paths = ["wrangler.toml", ".env.example", "README.md", "bot.config.ts", ...filesIn("docs", ".md"), ...sources];
  const named = paths.flatMap((path) => (read(path).match(NAME) ?? []).map((name) => ({ path, name })));
  expect(named.filter(({ name }) => !Object.values(SUGGESTED).includes(name))).toEqual([]);
  expect([...new Set(named.map(({ path }) => path))].filter((path) => sources.includes(path))).toEqual([
    "lib/config/agents.ts",
  ]);
  expect(read("wrangler.toml")).toContain(`MODEL = "${SUGGESTED.model}"`);
  expect(read(".env.example")).toContain(`MODEL=${SUGGESTED.model}`);
});

test.for(Object.values(SUGGESTED))("%s is known to its provider's package", (name) => {
  const [provider, id] = name.split("/");
  expect(read(`node_modules/@ai-sdk/${provider}/dist/index.js`).includes(`"${id}"`)).toBe(true);
});
