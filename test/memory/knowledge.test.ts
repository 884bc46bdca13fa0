import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { build } from "esbuild";
import { expect, onTestFinished, test } from "vitest";
import { loadKnowledge, withProjectKnowledge } from "../../lib/hosts/node/knowledge.ts";
import { splitSections } from "../../lib/tools/knowledge/sections.ts";
import { searchKnowledge } from "../../lib/tools/knowledge/tool.ts";
import { embedKnowledge } from "../../scripts/embed-knowledge.ts";
import { start } from "../kit/start.ts";

function folderOf(files) {
  const root = mkdtempSync(join(tmpdir(), "knowledge-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
  return root;
}

const knowledge = {
  "hr/leave.md":
    "# Leave\n\nAsk in the portal.\n\n## Sick days\n\nTell the team by ten.\n\n## Holidays\n\nThe limit is 25 days.",
  "ops.md": "# Deploying\n\nThe pipeline runs on weekdays. Mind the café's Wi-Fi.",
  "zh.md": "# 报销\n\n差旅费用请在三十天内用SAP提交。\n\n# 请假\n\n年假需要提前申请。",
  "ru.md": "# Отпуск\n\nЗаявление подаётся заранее.",
};
const ask = (query, library = { knowledge }) =>
  searchKnowledge(library, new Set(Object.keys(library.knowledge))).execute({ query });

test.each([
  ["what about the sick days?", "hr/leave.md", "Leave > Sick days"],
  ["deployed", "ops.md", "Deploying"],
  ["holiday vacation allowance", "hr/leave.md", "Leave > Holidays"],
  ["CAFE", "ops.md", "Deploying"],
  ["怎么申请年假", "zh.md", "请假"],
  ["ｓａｐ", "zh.md", "报销"],
  ["旅", "zh.md", "报销"],
  ["заявления", "ru.md", "Отпуск"],
])("%s is answered from %s", async (query, path, heading) => {
  expect((await ask(query)).results[0]).toMatchObject({ path, heading });
});

test.each([
  "what is the capital of France?",
  "how is the",
  "which team won the world cup",
  "speed limit on motorways",
  "pipe wrench",
  "明天的天气需要带伞吗",
])("nothing fits %s, though it shares a word", async (query) => {
  expect((await ask(query)).results).toEqual([]);
});

test("a section is cited by the address of its heading, where its document has one", async () => {
  const library = {
    knowledge: {
      "a (1).md":
        "# Alpha\n\napple\n\n## Set-up & [use](x.md)\n\nbanana\n\n## Set-up & use\n\ncherry\n\n## Own {#id}\n\ndates",
      "b.md": '---\r\nurl: "https://wiki.example/b?v=2"\r\n---\r\n## Größe\r\n\r\nelder',
      "private.md": "---\nurl: javascript:alert(1)\n---\nfigs",
    },
    knowledgeUrl: (path) => (path === "private.md" ? undefined : `https://docs.example/${path}`),
  };
  const urls = ["apple", "banana", "cherry", "dates", "elder", "figs"].map(
    async (query) => (await ask(query, library)).results[0].url,
  );
  expect(await Promise.all(urls)).toEqual([
    ...["", "#set-up--use", "#set-up--use-1", "#id"].map((anchor) => `https://docs.example/a%20%281%29.md${anchor}`),
    "https://wiki.example/b?v=2#gr%C3%B6%C3%9Fe",
    undefined,
  ]);
});

test("an agent finds and names only its own documents", async () => {
  const paths = ["all.md", "staff/pay.md", "public/faq.md", "publicity.md"];
  const bot = await start({
    knowledge: Object.fromEntries(paths.map((path) => [path, "# Rules\n\nText"])),
    agents: {
      plain: {},
      staff: {},
      forum: { knowledge: ["public"] },
      both: { knowledge: ({ platform }) => (platform === "slack" ? ["*"] : ["public/"]) },
      none: { knowledge: [] },
    },
  });
  async function seenBy(agent, platform = bot.slack) {
    const toolCalls = ["rules", "nothing"].map((query) => ({ name: "search_knowledge", input: { query } }));
    bot.model.script({ toolCalls }, "Done.");
    await platform.mention(`${agent}: what are the rules?`);
    const [found, missed] = bot.model.calls.at(-1).toolResults.map(({ text }) => JSON.parse(text));
    expect(found.results.map(({ path }) => path).sort()).toEqual(missed.some_paths.toSorted());
    return missed.some_paths;
  }
  expect(await seenBy("plain")).toEqual(["all.md", "publicity.md"]);
  expect(await seenBy("staff")).toEqual(["all.md", "staff/pay.md", "publicity.md"]);
  expect(await seenBy("forum")).toEqual(["public/faq.md"]);
  expect(await seenBy("both")).toEqual(paths);
  expect(await seenBy("both", bot.discord)).toEqual(["public/faq.md"]);
  await bot.slack.mention("none: what are the rules?");
  expect(bot.model.calls.at(-1).tools).not.toContain("search_knowledge");
});

test("a misspelt folder stops the bot", async () => {
  await expect(start({ knowledge, agents: { staff: { knowledge: ["hrr/"] } } })).rejects.toThrow(
    'agents.staff.knowledge: "hrr/" names no document.',
  );
});

test("a query that matches nothing gets the paths", async () => {
  for (const query of ["", "\0\ud800 .* (", "x".repeat(1_000_000)]) {
    expect(await ask(query)).toMatchObject({ results: [], some_paths: Object.keys(knowledge) });
  }
});

test("sections follow both kinds of heading, but not code or front matter", () => {
  const markdown = "\ufeff---\r\ntitle: T\r\n---\r\nTop\r\n===\r\n```sh\r\n# comment\r\n```\r\n### C# ##\r\ntext";
  expect(splitSections("a.md", markdown).map(({ heading, text }) => [heading, text])).toEqual([
    ["", "title: T"],
    ["Top", "```sh\n# comment\n```"],
    ["Top > C#", "text"],
  ]);
  expect(splitSections("a.md", "😀".repeat(2500)).map(({ text }) => text.length)).toEqual([2000, 2000, 1000]);
});

test("loads Markdown as Windows saves it, and nothing else", () => {
  const utf16 = () => Buffer.from("\ufeff# 你好\r\né", "utf16le");
  const files = { "a.MD": "\ufeff# 你好\r\né", "sub/le.md": utf16(), "sub/be.md": utf16().swap16() };
  const root = folderOf({ ...files, ".git/x.md": "", "logo.png": "" });
  symlinkSync(root, join(root, "sub/loop"), "junction");
  expect(loadKnowledge(root)).toEqual({ "a.MD": "# 你好\né", "sub/le.md": "# 你好\né", "sub/be.md": "# 你好\né" });
});

test("says what is wrong with a folder", () => {
  expect(() => loadKnowledge(folderOf({ "a.md": Buffer.from("café!", "latin1") }))).toThrow("a.md is not UTF-8.");
  expect(() => loadKnowledge(folderOf({ "a.md": "x".repeat(4_000_001) }))).toThrow(
    "holds 4,000,001 bytes of Markdown, and the limit is 4,000,000",
  );
  expect(() => loadKnowledge(join(folderOf({}), "missing"))).toThrow("There is no folder");
});

test("a build adds the folder to the bot, whose own documents win", async () => {
  const built = async (files) => {
    const root = folderOf({
      "bot.config.ts": 'export default { id: "b", knowledge: { "b.md": "own" } };',
      "api/entry.ts": 'import bot from "../bot.config.js"; result = bot;',
      ...files,
    });
    const entryPoints = [join(root, "api/entry.ts")];
    const { outputFiles } = await build({
      entryPoints,
      bundle: true,
      write: false,
      logLevel: "silent",
      plugins: [embedKnowledge],
    });
    return new Function(`let result; ${outputFiles[0].text}; return result`)();
  };
  expect(await built({})).toEqual({ id: "b", knowledge: { "b.md": "own" } });
  expect(await built({ "knowledge/a.md": "`你\\`", "knowledge/b.md": "file" })).toEqual({
    id: "b",
    knowledge: { "a.md": "`你\\`", "b.md": "own" },
  });
  await expect(built({ "knowledge/a.md": "\0" })).rejects.toThrow("a.md is not UTF-8.");
});

test("a bot without a build gets the folder beside its configuration, unless it names documents itself", () => {
  const project = folderOf({ "knowledge/returns.md": "# Returns" });
  expect(withProjectKnowledge({}, project).knowledge).toBeUndefined();
  writeFileSync(join(project, "bot.config.ts"), "");
  expect(withProjectKnowledge({}, project).knowledge).toEqual({ "returns.md": "# Returns" });
  expect(withProjectKnowledge({ knowledge: {} }, project).knowledge).toEqual({});
});
