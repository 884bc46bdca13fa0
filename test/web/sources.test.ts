import { Chat } from "@ai-sdk/react";
import { DefaultChatTransport } from "ai";
import { sql } from "drizzle-orm";
import { fromMarkdown } from "mdast-util-from-markdown";
import { expect } from "vitest";
import { uiChunks } from "../../web/server/ui-stream.ts";
import { SOURCES } from "../support/sources.ts";
import { test } from "./support.ts";

const ASKED = { clientId: "draw", conversationId: "general" };
const USAGE = { type: "context", inputTokens: 900, cachedTokens: 800, outputTokens: 5 };
const PARTS = [...SOURCES, USAGE];
const ARTIFACTS = [{ id: "r-1/cat.png", name: "cat.png", mimeType: "image/png" }];

/** A world in which `ASKED` was answered with sources and a file, and no text. */
async function answered(open) {
  const world = await open();
  const { trace } = await world.admin.call("POST", "/api/chat", { ...ASKED, message: "Draw" });
  await world.idle();
  const change = JSON.stringify({ text: "", parts: PARTS, artifacts: ARTIFACTS });
  await world.stores.db.execute(sql`update threadline.web_entries set body = body || ${change}::text::jsonb
    where reference = ${trace.reference} and body->>'kind' = 'reply'`);
  return world;
}

test("the JSON answer carries sources, a file without text, and the cached tokens", async ({ open }) => {
  const { admin } = await answered(open);
  const { reply, statistics } = await admin.call("POST", "/api/chat", { ...ASKED, message: "Draw" });
  expect(reply).toEqual({ text: "", status: "completed", parts: PARTS, artifacts: ARTIFACTS });
  expect(statistics).toMatchObject({ inputTokens: 900, cachedTokens: 800 });
});

test("useChat gets each source once, and the file of a reply without text", async ({ open }) => {
  const { admin } = await answered(open);
  const fetch = (path, init) => admin.fetch(init.method, path, undefined, init);
  const chat = new Chat({ transport: new DefaultChatTransport({ fetch, body: ASKED }) });
  await chat.sendMessage({ text: "Draw" });

  const cited = (isCited) => ({ providerMetadata: { threadline: { isCited } } });
  expect(chat.error).toBeUndefined();
  expect(chat.messages[1].parts).toMatchObject([
    { type: "step-start" },
    { type: "file", url: `${admin.general}/artifacts/r-1%2Fcat.png`, mediaType: "image/png" },
    { type: "source-url", url: "https://tides.example/a_(b)?c=1&d=2", title: "<b>Tides</b> [a](b)", ...cited(true) },
    { type: "source-document", title: "Handbook.pdf", mediaType: "application/pdf", ...cited(true) },
    { type: "source-url", url: "https://found.example/", ...cited(false) },
    { type: "source-document", title: "Click me", ...cited(false) },
  ]);
});

test("the stream holds a source back until the reply ends, when it is known whether it is cited", async () => {
  const sourcesAfter = async (...statuses) => {
    const answers = statuses.map((status) => {
      const parts = [{ type: "source", url: "https://a.example/", isCited: status === "completed" }];
      return { reply: { status, parts, text: "", thinking: "", artifacts: [] }, notices: [], isOver: true };
    });
    const chunks = await Array.fromAsync(uiChunks(ReadableStream.from(answers), [], "", {}));
    return chunks.flatMap((chunk) => (chunk.type === "source-url" ? chunk.providerMetadata.threadline.isCited : []));
  };
  expect(await sourcesAfter("streaming", "waiting_for_user")).toEqual([]);
  expect(await sourcesAfter("streaming", "completed", "completed")).toEqual([true]);
});

test("both exports carry the sources, and in Markdown a title stays text", async ({ open }) => {
  const { admin } = await answered(open);
  const exported = async (format) => (await admin.fetch("GET", `${admin.general}/export?format=${format}`)).text();
  expect(JSON.parse(await exported("json")).entries.at(-1).parts).toEqual(PARTS);

  const items = fromMarkdown(await exported("markdown")).children.at(-1).children;
  const link = (url, value = url) => ({ type: "link", url, children: [{ type: "text", value }] });
  expect(items.map((item) => item.children[0].children)).toMatchObject([
    [{ value: "File: cat.png" }],
    [{ value: "Cited source: " }, link("https://tides.example/a_(b)?c=1&d=2", "<b>Tides</b> [a](b)")],
    [{ value: "Cited source: Handbook.pdf" }],
    [{ value: "Source: " }, link("https://found.example/")],
    [{ value: "Source: Click me" }],
  ]);
});
