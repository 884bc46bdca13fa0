import * as fc from "fast-check";
import { expect } from "vitest";
import { test } from "../web/support.ts";
import { markdown, spoiled } from "./support.ts";

test("a request is served or refused with a reason, whatever takes the place of any part of it", async ({ open }) => {
  const { admin, logs } = await open();
  const { workspace, general } = admin;
  const parts = [{ type: "text", text: "Hi" }];
  const decided = [{ type: "tool-a", state: "approval-responded", approval: { id: "a", approved: true } }];
  const context = [{ role: "user", text: "Before" }];
  const samples = [
    ["POST", "/api/web/join", { invite: "none", name: "A" }],
    ["POST", `${workspace}/invites`, { role: "member", days: 1, uses: 1 }],
    ["POST", `${workspace}/channels`, { type: "issue", name: "A", ref: "B" }],
    ["PATCH", general, { name: "A", pinnedAgent: null, notifyOnComplete: true }],
    ["PUT", `${general}/draft`, { text: "A", fileIds: [] }],
    ["PUT", `${general}/todos/one`, { text: "A", done: false }],
    ["POST", `${general}/uploads`, { name: "a.txt", mimeType: "text/plain", size: 1 }],
    ["POST", `${general}/messages`, { clientId: "a", text: "Hi", fileIds: [] }],
    ["POST", `${general}/stop`, { clientId: "b" }],
    [
      "POST",
      "/api/chat",
      { message: "Hi", clientId: "c", conversationId: "d", documentId: "e", context, stream: true },
    ],
    ["POST", "/api/chat", { id: "f", messages: [{ id: "g", role: "user", parts }], workspaceId: "main" }],
    ["POST", "/api/chat", { id: "f", messages: [{ role: "assistant", parts: decided }] }],
  ].map(([method, path, payload]) => ({ method, path, payload }));
  const counts = { served: 0, refused: 0 };
  await fc.assert(
    fc.asyncProperty(spoiled(samples), async ({ method, path, payload }) => {
      const response = await admin.fetch(method, path, payload);
      counts[response.ok ? "served" : "refused"]++;
      if (response.ok) return void (await response.body?.cancel());
      // 501 says that this bot has no file store.
      expect(response.status < 500 || response.status === 501).toBe(true);
      expect((await response.json()).error).toMatch(/\w/);
    }),
    { seed: 9, numRuns: 250 },
  );
  expect(Math.min(counts.served, counts.refused)).toBeGreaterThan(30);
  expect(logs.filter(({ level }) => level === "error")).toEqual([]);
});

test("a draft comes back exactly as it was sent", async ({ open }) => {
  const { admin } = await open();
  await fc.assert(
    fc.asyncProperty(markdown, async (text) => {
      await admin.call("PUT", `${admin.general}/draft`, { text });
      expect((await admin.call("GET", admin.general)).draft.text).toBe(text);
    }),
    { seed: 9, numRuns: 20 },
  );
});

test("a body that is nested without end is refused", async ({ open }) => {
  const { admin } = await open();
  const body = new TextEncoder().encode(`{"message":${"[".repeat(400_000)}${"]".repeat(400_000)}}`);
  expect((await admin.fetch("POST", "/api/chat", body)).status).toBe(400);
});

test("a body of very many values is refused before each is judged", async ({ open }) => {
  const { admin } = await open();
  const sending = admin.call("POST", "/api/chat", { messages: Array(400_000).fill(0) });
  await expect(sending).rejects.toThrow("413 The request's body holds over 30,000 values.");
});
