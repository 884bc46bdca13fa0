import { readFile } from "node:fs/promises";
import { tool } from "ai";
import { MockLanguageModelV4 } from "ai/test";
import { Actions, Button, Card, Select, SelectOption } from "chat";
import { expect } from "vitest";
import * as z from "zod";
import { SOURCES } from "../support/sources.ts";
import { calls, callThenReport, recorded } from "../support/tools.ts";
import { button, changeSettings, messages, replies, say, seed, untilQuiet } from "./chat.ts";
import { expectAccessible, expectCount, expectText, PHONE, test } from "./web.ts";

const PIXEL = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
  "base64",
);

const anyTool = (title, execute, more = {}) => tool({ title, inputSchema: z.looseObject({}), execute, ...more });
const inTurn = (scripts) => (_call, index) => scripts[index];
const step = (page, name) => page.getByRole("button", { name: new RegExp(`^${name}`) });

test("a reply shows its steps, terminal, delegate, files and tokens, and fetches details only when asked", async ({
  site,
}) => {
  const tests = Promise.withResolvers();
  const tools = {
    edit: anyTool("Edit file", () => ({ changed: true, lines: 1 })),
    shell: anyTool("Run tests", () => tests.promise),
    lint: anyTool("Lint", () => Promise.reject(new Error("The linter is down"))),
    chart: anyTool("Draw chart", async (_input, { context }) => {
      await context.attach({ name: "chart.png", mimeType: "image/png", data: new Uint8Array(PIXEL) });
      await context.attach({ name: "times.csv", mimeType: "text/csv", data: "run,ms\n1,40\n" });
      return "Drawn";
    }),
  };
  const agents = {
    main: { name: "Main", tools, agents: ["checker"], contextWindow: 1000 },
    checker: { name: "Checker" },
  };
  const world = await site({ bot: { agents } });
  const change = { path: "retry.ts", old_string: "const tries = 1;\nrun();", new_string: "const tries = 3;\nrun();" };
  world.model.script = inTurn([
    { ...calls("edit", change), text: "First, the fix." },
    calls("shell", { command: "npm test" }),
    calls("lint", {}),
    calls("ask_checker", { task: "Review the fix" }),
    { text: "It looks right." },
    calls("chart", {}),
    { text: "Fixed.\n\n```ts\nconst tries = 3;\n```\n\n| Run | Time |\n| - | - |\n| 1 | 40 ms |\n\n- [x] Tested" },
  ]);
  const page = await world.visit("/chat", { viewport: { width: 1280, height: 1100 } });
  const fetched = [];
  page.on("request", (sent) => fetched.push(sent.url()));
  await say(page, "Fix the flaky test");
  const reply = replies(page);
  await expectText(step(page, "Run tests"), "Running");
  tests.resolve("12 passed");
  await expectText(reply, /First, the fix.*Edit file.*Lint\s+Failed.*\$ npm test\n12 passed.*Fixed/s);
  await untilQuiet(page);
  await expectText(reply.locator(".hljs-keyword"), "const");
  expect(await reply.getByRole("cell").allInnerTexts()).toEqual(["1", "40 ms"]);
  expect(fetched.filter((url) => /\/calls\/|\/traces\/|chunks\/diff/.test(url))).toEqual([]);
  await expectAccessible(page, "parts");

  await step(page, "Edit file").click();
  await expectText(reply.locator("del"), /^-const tries = 1;$/);
  await expectText(reply.locator("ins"), /^\+const tries = 3;$/);
  await expectText(reply.locator(".code", { hasText: "Output" }).locator(".hljs-attr"), '"changed"');
  expect(await reply.locator("textarea, [contenteditable]").count()).toBe(0);
  await step(page, "Delegated to Checker").click();
  await expectText(reply, /Review the fix\s+It looks right/);
  await expectAccessible(page, "tool-detail");
  await reply.getByRole("radio", { name: "Raw" }).check();
  await expectText(reply, /Raw result.*"lines"/s);

  const picture = reply.getByRole("img", { name: "chart.png" });
  expect(
    await picture.evaluate((image) => image.decode().then(() => [image.src.slice(0, 5), image.naturalWidth])),
  ).toEqual(["blob:", 1]);
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, /^Download times.csv/).click()]);
  expect([download.suggestedFilename(), await readFile(await download.path(), "utf8")]).toEqual([
    "times.csv",
    "run,ms\n1,40\n",
  ]);

  await button(page, "Show trace").click();
  await expectText(page.getByRole("dialog"), /Admin Fix the flaky test.*Edit file.*It looks right.*Fixed.*tokens in/s);
  await expectAccessible(page, "trace");
  await page.keyboard.press("Escape");

  expect(await reply.innerText()).not.toContain("tokens in");
  await changeSettings(page, (dialog) => dialog.getByRole("radio", { name: "Detailed" }).check());
  await expectText(reply, /\d+ tokens in · \d+ out · 1% of the context window/);
  await changeSettings(page, (dialog) => dialog.getByRole("radio", { name: "Compact" }).check());
  expect(await reply.innerText()).toMatch(/^Main.{0,12}Fixed/s);
  await expectAccessible(page, "compact");

  const phone = await world.visit("/chat", PHONE);
  await expectText(replies(phone), "Fixed");
  expect(await phone.getByRole("log").evaluate((log) => log.scrollWidth)).toBe(PHONE.viewport.width);
  await expectAccessible(phone, "parts-phone");
});

test("a reply without text shows its file, and folds its sources, whose titles stay text", async ({ site }) => {
  const world = await site();
  const drawn = { type: "tool", id: "r-1", toolName: "image_generation", displayName: "Draw", status: "done" };
  const usage = { type: "context", inputTokens: 900, cachedTokens: 800, outputTokens: 5 };
  await seed(world, [
    {
      ...{ kind: "reply", status: "completed", text: "", thinking: "", answers: "", agent: "", reference: "r" },
      parts: [{ type: "chain", steps: [drawn] }, ...SOURCES, usage],
      artifacts: [{ id: "r-1/cat.png", name: "cat.png", mimeType: "image/png" }],
    },
  ]);
  const page = await world.visit("/chat", PHONE);
  await page.route("**/artifacts/*", (route) => route.fulfill({ body: PIXEL }));
  await page.reload();
  const reply = replies(page);
  await expectCount(reply.getByRole("img", { name: "cat.png" }), 1);
  expect(await reply.innerText()).not.toMatch(/Thinking|Handbook/);
  await expectCount(button(reply, "Copy reply"), 0);

  await button(reply, "4 sources").click();
  await expectText(reply, /<b>Tides<\/b> \[a\]\(b\)\s+tides.example\s+Cited\s+Handbook.pdf\s+Cited.*Click me/s);
  const links = await reply.getByRole("link").evaluateAll((all) => all.map(({ href, rel }) => [href, rel]));
  expect(links).toEqual([
    ["https://tides.example/a_(b)?c=1&d=2", "noreferrer"],
    ["https://found.example/", "noreferrer"],
  ]);
  await expectAccessible(page, "sources");

  await page.setViewportSize({ width: 1280, height: 900 });
  await changeSettings(page, (dialog) => dialog.getByText("Detailed").click());
  await expectText(reply, "900 tokens in (800 cached) · 5 out");
  await changeSettings(page, (dialog) => dialog.getByText("Compact").click());
  await expectCount(button(reply, "4 sources"), 0);
});

test("reasoning is open while it is written, and folded afterwards", async ({ site }) => {
  const thought = Promise.withResolvers();
  async function* chunks() {
    yield { type: "reasoning-start", id: "r" };
    yield { type: "reasoning-delta", id: "r", delta: "Six sevens make 42." };
    await thought.promise;
    yield { type: "reasoning-end", id: "r" };
    yield { type: "text-start", id: "t" };
    yield { type: "text-delta", id: "t", delta: "It is 42." };
    yield { type: "text-end", id: "t" };
    yield { type: "finish", finishReason: { unified: "stop" }, usage: { inputTokens: {}, outputTokens: {} } };
  }
  const model = new MockLanguageModelV4({ doStream: async () => ({ stream: ReadableStream.from(chunks()) }) });
  const page = await (await site({ agent: { model } })).visit();
  await say(page, "Six times seven?");
  await expectText(replies(page), /Thinking…\s+Six sevens make 42/);
  await expectAccessible(page, "reasoning");
  thought.resolve();
  await expectText(replies(page), /Reasoning\s+It is 42/);
  await button(page, "Reasoning").click();
  await expectText(replies(page), /Reasoning\s+Six sevens make 42/);
});

test("an approval shows its whole input, refuses a bystander in private, and is decided by keyboard", async ({
  site,
}) => {
  const refund = recorded({ title: "Refund", needsApproval: true });
  const world = await site({ agent: { tools: { refund: refund.tool } } });
  const order = `42\u202e01\u200b${"x".repeat(600)}END`;
  world.model.script = callThenReport(calls("refund", { order }));
  const page = await world.visit();
  const bystander = await world.visit("/chat", { ...PHONE, as: await world.join("Guest", { role: "member" }) });
  await say(page, "Please call it");
  const card = page.getByRole("group", { name: "Run Refund?" });
  await expectText(card, /invisible characters.*"42\\u202e01\\u200bx{600}END"/s);
  await expectText(replies(page), "Waiting for a decision");
  await expectAccessible(page, "approval");

  await button(bystander, "Approve").click();
  await expectText(replies(bystander).last(), "Only you can see this");
  await expectAccessible(bystander, "approval-phone");
  expect(refund.runs).toEqual([]);

  await button(card, "Approve").press("Enter");
  await expectText(replies(page), /Approved by Admin.*Result: refunded/s);
  expect(refund.runs.map((run) => run.order)).toEqual([order]);
  expect(await card.evaluate((element) => element === document.activeElement)).toBe(true);
  expect(await page.getByText("Only you can see this").count()).toBe(0);
  // It has moved below the private notice, so it quotes its question.
  await expectText(replies(bystander).last(), /Admin Please call it.*Approved by Admin/s);

  await untilQuiet(page);
  await say(page, "Now call it again");
  await button(page, "Deny").click();
  await expectText(replies(page).last(), "Denied by Admin");
  expect(refund.runs).toHaveLength(1);
});

test("a delegate's approval is shown even in the compact format", async ({ site }) => {
  const patch = anyTool("Patch", () => "Patched", { needsApproval: true });
  const world = await site({ bot: { agents: { main: { agents: ["coder"] }, coder: { tools: { patch } } } } });
  world.model.script = inTurn([
    calls("ask_coder", { task: "Patch it" }),
    calls("patch", { patch: "--- a/x\n+++ b/x\n@@ -1 +1 @@\n-old\n+new\n" }),
    { text: "I patched it." },
    { text: "All done." },
  ]);
  const page = await world.visit();
  await changeSettings(page, (dialog) => dialog.getByRole("radio", { name: "Compact" }).check());
  await say(page, "Go");
  await expectText(page.locator("del, ins"), /^-old\n\+new$/);
  await button(page, "Approve").click();
  await expectText(replies(page), "All done.");
});

test("a question takes a choice or a typed answer", async ({ site }) => {
  const world = await site({ agent: { askUser: true } });
  world.model.script = callThenReport(calls("ask_user", { question: "How fast?", choices: ["Standard", "Express"] }));
  const page = await world.visit();
  await say(page, "Please call it");
  await button(page, "Express").waitFor();
  await expectAccessible(page, "question");
  await button(page, "Express").click();
  await expectText(replies(page), /How fast\?\s+Answered\s+Express.*Result: .*Express/s);

  await untilQuiet(page);
  await say(page, "And call it again");
  await page.getByRole("textbox", { name: "Or type an answer" }).fill("By bike");
  await page.keyboard.press("Enter");
  await expectText(replies(page).last(), /Answered\s+By bike.*Result: .*By bike/s);
});

test("a failed reply gives its reference, and can be tried again", async ({ site }) => {
  const world = await site();
  world.model.script = inTurn([{ status: 401 }, { text: "Now it works." }]);
  const page = await world.visit();
  await say(page, "Hello");
  await expectText(replies(page), "Failed");
  const { reference } = (await world.admin.entries()).at(-1);
  await expectText(replies(page), reference);
  await expectAccessible(page, "error");
  await button(page, "Retry").click();
  await expectText(replies(page).last(), "Now it works.");
});

test("notices, a pending reply and closed requests each have a view", async ({ site }) => {
  const world = await site();
  const reply = { kind: "reply", text: "", thinking: "", answers: "", agent: "", reference: "", artifacts: [] };
  const request = { type: "confirmation", toolName: "pay", displayName: "Pay", input: {} };
  await seed(world, [
    { kind: "notice", text: "**Marked** up", isPlain: false, answers: "" },
    { kind: "notice", text: "**Left** alone", isPlain: true, answers: "" },
    {
      ...reply,
      status: "completed",
      parts: ["expired", "cancelled"].map((status) => ({ ...request, status, requestId: status })),
    },
    {
      ...reply,
      status: "waiting_for_user",
      parts: [{ ...request, status: "open", isRepeat: true, approvers: ["ops"] }],
    },
    { ...reply, status: "completed", parts: [{ type: "chain" }] },
    { ...reply, status: "pending", parts: [] },
  ]);
  const page = await world.visit();
  await expectText(
    page.getByRole("log"),
    /Marked up.*\*\*Left\*\* alone.*Expired.*Cancelled.*taken effect already.*named approver.*cannot be shown.*Thinking…/s,
  );
  expect(await button(page, "Approve").count()).toBe(1);
});

test("markup in names, messages, file names and tool results stays text, and nothing remote is loaded", async ({
  site,
}) => {
  const html = "<img src=x onerror=document.title=1><script>document.title=1</script>";
  const drawing = '<svg xmlns="http://www.w3.org/2000/svg"><script>document.title=1</script></svg>';
  const marked = `${html}\n\n[run](javascript:alert(1)) <javascript:alert(1)> ![pixel](http://127.0.0.1:1/p.png?secret)`;
  const tools = { read: anyTool(html, () => marked) };
  const world = await site({ agent: { tools } });
  world.model.script = inTurn([calls("read", { command: html }), { text: marked }]);
  const author = await world.join(html, { workspaceId: "other", workspaceName: html });
  await author.call("PATCH", author.general, { name: html });
  await author.call("PUT", `${author.general}/todos/one`, { text: html });
  const bytes = new TextEncoder().encode(drawing);
  const fileIds = [
    await author.upload("<img src=x>.svg", "image/svg+xml", bytes),
    await author.upload("fake.png", "image/png", bytes),
  ];
  await author.say(marked, { fileIds });

  const requested = [];
  const page = await world.visit("/chat", {
    as: author,
    async before(tab) {
      tab.on("request", (sent) => requested.push(sent.url()));
      await tab.addInitScript(() => {
        const create = URL.createObjectURL;
        globalThis.blobTypes = new Set();
        URL.createObjectURL = (blob) => globalThis.blobTypes.add(blob.type) && create(blob);
      });
    },
  });
  await expectText(replies(page), "Image: pixel (not loaded, on 127.0.0.1:1)");
  await untilQuiet(page);
  await step(page, "<img").first().click();
  await expectText(replies(page), /Output\s+<img/);
  await page.getByRole("button", { name: "To-dos" }).click();
  await page.getByRole("checkbox", { name: html }).waitFor();
  await button(page, /^Download fake.png/).waitFor();
  await Promise.all([page.waitForEvent("download"), button(page, /^Download <img src=x>.svg/).click()]);

  for (const scope of [
    messages(page).locator("header"),
    messages(page).locator(".markdown"),
    page.locator("h1"),
    page.locator(".switcher"),
  ]) {
    expect(await scope.innerText()).toContain(html);
  }
  await expectCount(page.locator("#root :is(img, script, iframe)"), 0);
  const links = await page.locator("[role=log] a").evaluateAll((all) => all.map((link) => link.href));
  expect(links).toEqual(Array(2).fill("http://127.0.0.1:1/p.png?secret"));
  expect(requested.filter((url) => !url.replace("blob:", "").startsWith(world.origin))).toEqual([]);
  expect(await page.evaluate(() => [...globalThis.blobTypes].sort())).toEqual([
    "application/octet-stream",
    "image/png",
  ]);
  expect(await page.title()).toContain(html);
  await expectAccessible(page, "hostile");
});

test("a handler's card can be pressed, and a double click counts once", async ({ site }) => {
  const size = Select({ id: "size", label: "Size", options: [SelectOption({ label: "Large", value: "l" })] });
  const card = Card({
    title: "Order 7",
    children: [Actions([Button({ id: "ship", label: "Ship", value: "7" }), size])],
  });
  const handlers = {
    onMention: (thread) => thread.post(card),
    onAction: ({ thread, actionId, value }) => thread.post(`Got ${actionId} ${value}`),
  };
  const page = await (await site({ channels: { handlers } })).visit("/chat");
  await say(page, "Show it");
  await button(page, "Ship").dblclick();
  await button(page.getByRole("group", { name: "Size" }), "Large").click();
  await expectText(replies(page).last(), "Got size l");
  await expectCount(page.getByText("Got ship 7"), 1);
  await untilQuiet(page);
  await expectAccessible(page);
});
