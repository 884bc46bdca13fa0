import { anthropic } from "@ai-sdk/anthropic";
import { createOpenAI } from "@ai-sdk/openai";
import { tool } from "ai";
import { sql } from "drizzle-orm";
import { describe, expect } from "vitest";
import * as z from "zod";
import { claude, events, text } from "../support/anthropic.ts";
import { BUILT_IN, calls, offered } from "../support/tools.ts";
import { test, until } from "../support/world.ts";
import { pdf, xlsx } from "./samples.ts";
import { png } from "./support.ts";

const ANSWER = "This is the fake model's answer.";
const file = (name, mimeType, data) => ({ name, mimeType, data });
const ROWS = Array.from({ length: 5000 }, (_, row) => `order-${row},customer number ${row},${row}\n`).join("");
const ORDERS = file("orders.csv", "text/csv", ROWS);
const image = (name, size) => file(name, "image/png", png(size));

const carries = ({ body }, { data }) => JSON.stringify(body).includes(`${Buffer.from(data).toString("base64")}"`);
const results = ({ body }) => body.messages.filter(({ role }) => role === "tool").map(({ content }) => content);
const idIn = (prompt) => /with the id (\w+)/.exec(prompt)[1];

/** A model that makes one call and then answers. */
const once = (name, input) => (call) => (results(call).length ? {} : calls(name, input(call.prompt)));

describe("a long file", () => {
  test("is cut, and the person is told; a later turn searches it, and another conversation cannot", async ({
    start,
  }) => {
    const world = await start();
    const root = world.slack.mention("sum the amounts", { files: [ORDERS] });
    expect(await world.ask(root)).toEqual([
      expect.stringContaining("`orders.csv` is long, and only a part of it was read."),
    ]);
    const id = idIn(world.lastPrompt());

    world.model.script = once("read_attachment", () => ({ id, search: "ORDER-4999" }));
    await world.ask(world.slack.reply(root, "and the last?", { mention: true }));
    expect(results(world.model.calls.at(-1))[0]).toContain("order-4999,customer number 4999,4999");

    await world.ask(world.slack.mention("theirs?", { files: [{ ...ORDERS, name: "mine.csv" }] }));
    expect(results(world.model.calls.at(-1))[0]).toContain("no such file");
  });

  test("can be read to its end, with no row lost or split, and then there is nothing to tell", async ({ start }) => {
    const world = await start();
    world.model.script = (call) => {
      const [, offset] =
        /offset (\d+)\D*$/.exec(results(call).at(-1) ?? /reads on from offset \d+/.exec(call.prompt)[0]) ?? [];
      return offset ? calls("read_attachment", { id: idIn(call.prompt), offset: Number(offset) }) : {};
    };
    const texts = await world.ask(world.discord.dm("sum the amounts", { files: [ORDERS] }));
    expect(texts.at(-1).endsWith(ANSWER)).toBe(true);
    const { messages } = world.model.calls.at(-1).body;
    expect(
      `${messages
        .map(({ content }) => content)
        .join("\n")
        .match(/^order-.*$/gm)
        .join("\n")}\n`,
    ).toBe(ROWS);
  });

  test("its tool costs other prompts nothing", async ({ start }) => {
    const world = await start();
    await world.ask(world.slack.dm("look", { files: [file("a.txt", "text/plain", "short"), image("a.png")] }));
    expect(offered(world)).toEqual(BUILT_IN);
  });

  test("a long message of the history can be read on too", async ({ start }) => {
    const world = await start();
    await world.ask(world.slack.dm(`${"word ".repeat(8100)}needle`));
    world.model.script = once("read_attachment", (prompt) => ({ id: idIn(prompt), offset: 40_000 }));
    await world.ask(world.slack.dm("how did it end?"));
    expect(results(world.model.calls.at(-1))[0]).toContain("word needle\n[This is its end.]");
  });
});

test.for([
  [30_000, ANSWER],
  [41_000, expect.stringContaining("only its start was read")],
])("a paste of %i characters before the mention is read, or the person is told", async ([chars, answer], { start }) => {
  const world = await start();
  const root = world.slack.say(`${"x".repeat(chars)} needle`);
  expect(await world.ask(world.slack.reply(root, "what is this?", { mention: true }))).toEqual([answer]);
  expect(world.lastPrompt().includes("needle")).toBe(answer === ANSWER);
});

test("the person hears once of older images that are left out, and the agent can open them", async ({ start }) => {
  const world = await start();
  const images = [1, 2, 3, 4, 5].map((number) => image(`${number}.png`, 100 + number));
  await world.ask(world.slack.dm("look", { files: images }));
  expect((await world.ask(world.slack.dm("and?"))).at(-1)).toContain("without these earlier files: `1.png`.");
  expect((await world.ask(world.slack.dm("so?"))).at(-1)).toBe(ANSWER);
  expect(carries(world.model.calls.at(-1), images[0])).toBe(false);
  world.model.script = once("read_attachment", () => ({ id: "1.png" }));
  await world.ask(world.slack.dm("the first one"));
  expect(carries(world.model.calls.at(-1), images[0])).toBe(true);
});

test("a file stays within reach after its message has left the history, until it is deleted or cleared", async ({
  start,
}) => {
  const world = await start({ channels: { chatOptions: { messageHistory: { maxMessages: 2 } } } });
  const sent = ["a", "b"].map((name) =>
    world.slack.dm("look", { files: [file(`${name}.txt`, "text/plain", `Plan ${name}`)] }),
  );
  for (const each of [...sent, world.slack.dm("thanks")]) await world.ask(each);
  world.model.script = once("read_attachment", (prompt) => ({ id: /a\.txt \((\w+)\)/.exec(prompt)?.[1] ?? "" }));
  await world.ask(world.slack.dm("what was the first plan?"));
  expect(results(world.model.calls.at(-1))[0]).toContain("Plan a");

  world.model.script = {};
  for (const each of [world.slack.remove(sent[0]), world.slack.dm("and now?")]) await world.ask(each);
  expect(world.lastPrompt()).toMatch(/opens by id: b\.txt \(\w+\)\]/);
  // Beyond this, a deletion would not find what was read.
  const idle = sql`insert into threadline.turns (conversation_id, status) select id, 'skipped'
    from threadline.conversations, generate_series(1, 400) where strpos(id, ${world.id}) > 0`;
  await world.rows(idle);
  await world.ask(world.slack.dm("much later", { files: [file("c.txt", "text/plain", "Plan c")] }));
  expect(world.lastPrompt()).not.toContain("b.txt");
  for (const text of ["new", "one", "two", "three"]) await world.ask(world.slack.dm(text));
  expect(offered(world)).toEqual(BUILT_IN);
});

describe("a refusal", () => {
  test.for([0, 1, 2])("of file %i costs only that file", async (place, { start }) => {
    const world = await start();
    const files = [image("a.png", 101), image("b.png", 102), file("c.pdf", "application/pdf", pdf(""))];
    world.model.script = (call) => (carries(call, files[place]) ? { status: 400, errorMessage: "Bad request" } : {});
    const [answer] = await world.ask(world.slack.dm("look", { files }));
    expect(answer.match(/`.*` was not read/g)).toEqual([`\`${files[place].name}\` was not read`]);
    expect(files.map((each) => carries(world.model.calls.at(-1), each))).toEqual(files.map((_, at) => at !== place));
  });

  test("of PDFs makes text of them, for later turns too", async ({ start }) => {
    const world = await start();
    const plan = file("plan.pdf", "application/pdf", pdf("Ship on Friday"));
    world.model.script = (call) =>
      carries(call, plan) ? { status: 400, errorMessage: "Unknown part type: file" } : {};
    expect(await world.ask(world.slack.dm("look", { files: [plan] }))).toEqual([
      expect.stringContaining("`plan.pdf` was read as text only"),
    ]);
    const before = world.model.calls.length;
    expect((await world.ask(world.slack.dm("when?"))).at(-1)).toBe(ANSWER);
    expect(world.model.calls.slice(before).map(({ prompt }) => prompt)).toEqual([
      expect.stringContaining("Ship on Friday"),
    ]);
  });
});

describe("one's own code", () => {
  const DATA = file("data.bin", "application/octet-stream", Buffer.alloc(50, 1));

  test("a handler reads a file and keeps it from the agent", async ({ start }) => {
    async function onDirectMessage(thread, message, next, ctx) {
      const [first] = ctx.attachments();
      await next(
        thread,
        first ? { ...message, text: `${(await first.bytes()).length} bytes`, attachments: [] } : message,
      );
    }
    const world = await start({ channels: { handlers: { onDirectMessage } } });
    expect(await world.ask(world.slack.dm("look", { files: [DATA] }))).toEqual([ANSWER]);
    expect(world.lastPrompt()).toContain("50 bytes");
    expect(await world.ask(world.slack.dm("next"))).toEqual([ANSWER, ANSWER]);
    for (const { prompt } of world.model.calls) expect(prompt).not.toContain("data.bin");
  });

  test("a tool gets the bytes, and the file does not count as unread", async ({ start }) => {
    const execute = async (_, { context }) => (await context.attachments()[0].bytes()).join("");
    const world = await start({ agent: { tools: { parse: tool({ inputSchema: z.object({}), execute }) } } });
    world.model.script = once("parse", () => ({}));
    expect((await world.ask(world.slack.dm("look", { files: [DATA] }))).at(-1)).not.toContain("not read");
    expect(results(world.model.calls.at(-1))).toEqual(["1".repeat(50)]);
  });

  test("a sandbox gets the files once, under names that stay in its folder", async ({ start }) => {
    const written = [];
    const experimental_sandbox = {
      description: "",
      writeBinaryFile: async ({ path, content }) => written.push([path, content.length]),
    };
    const tools = { run: tool({ inputSchema: z.object({}), execute: () => "done" }) };
    const world = await start({ agent: { tools, prepareStep: () => ({ experimental_sandbox }) } });
    world.model.script = once("run", () => ({}));
    const texts = await world.ask(world.slack.dm("chart it", { files: [ORDERS, { ...DATA, name: "../x" }] }));
    expect(written).toEqual([
      ["attachments/orders.csv", ROWS.length],
      ["attachments/__x", 50],
    ]);
    expect(world.lastPrompt()).toContain("whole in the sandbox's folder attachments/: orders.csv, __x.");
    expect(texts.at(-1).endsWith(ANSWER)).toBe(true);
  });
});

describe("a provider's code execution", () => {
  /** Serves a Files API where the fake model would be. */
  async function ask(start, prefix, agent) {
    const requests = [];
    const stored = {
      id: "file_1",
      type: "file",
      object: "file",
      filename: "a.xlsx",
      mime_type: "text/plain",
      size_bytes: 1,
    };
    function prepare({ model }) {
      model.fetch = async (request) => {
        const upload = request.method === "POST" && (await request.formData()).get("file");
        requests.push([request.method, upload && Buffer.from(await upload.arrayBuffer())]);
        return Response.json(
          upload
            ? { ...stored, created_at: prefix === "OPENAI" ? 1 : "2026-01-01T00:00:00Z" }
            : { id: "file_1", type: "file_deleted", deleted: true },
        );
      };
    }
    const env = { [`${prefix}_API_KEY`]: "key", [`${prefix}_BASE_URL`]: "http://127.0.0.1/model/v1" };
    const world = await start({ agent, env, prepare });
    const data = Buffer.from(await xlsx());
    await world.ask(world.slack.dm("chart this", { files: [file("a.xlsx", "application/octet-stream", data)] }));
    await until(() => requests.length > 1, 5000);
    expect(requests).toEqual([
      ["POST", data],
      ["DELETE", false],
    ]);
  }

  test("Anthropic's gets the file, which is deleted afterwards", async ({ start }) => {
    const { model, requests } = claude(() => events([text("Done")]));
    await ask(start, "ANTHROPIC", { model, tools: { code_execution: anthropic.tools.codeExecution_20260120() } });
    expect(requests[0].messages[0].content).toContainEqual({ type: "container_upload", file_id: "file_1" });
  });

  test("so does OpenAI's", async ({ start }) => {
    const requests = [];
    async function fetch(_, { body }) {
      requests.push(JSON.parse(body));
      return Response.json({ error: { message: "No credit" } }, { status: 401 });
    }
    const openai = createOpenAI({ apiKey: "key", fetch });
    const code = openai.tools.codeInterpreter({ container: { fileIds: ["own"] } });
    await ask(start, "OPENAI", { model: openai("gpt-5"), tools: { code } });
    expect(requests[0].tools).toContainEqual({
      type: "code_interpreter",
      container: { type: "auto", file_ids: ["own", "file_1"] },
    });
  });
});
