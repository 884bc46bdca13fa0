import { expect, test, vi } from "vitest";
import { sleep } from "../../lib/support/time.ts";
import { create, page, STAMP } from "./support.ts";

const PLACE = { threadId: "acme:room:1", isDM: false };
const USER = { userId: "u", userName: "u", fullName: "Requester", isBot: false, isMe: false };

const written = (id, text, { isMe = false, ageMs = 0 } = {}) => ({
  id,
  text,
  threadId: PLACE.threadId,
  author: { ...USER, isMe },
  metadata: { dateSent: new Date(Date.now() - ageMs) },
  attachments: [],
});

/** An adapter that the bridge knows nothing about. It has history, no edits, and hands messages over late. */
async function bridgeAcme(overrides = {}) {
  const history = [];
  const logs = [];
  const sdk = {
    name: "acme",
    userName: "helper",
    chat: undefined,
    initialize: async (chat) => void Object.assign(sdk, { chat }),
    channelIdFromThreadId: (id) => id.split(":").slice(0, 2).join(":"),
    async handleWebhook(request, { waitUntil }) {
      if (request.method === "GET") return new Response(new URL(request.url).searchParams.get("challenge"));
      const { texts = [], delayMs, command, action } = await request.json();
      if (await sdk.chat.getState().get("seen")) return new Response("Seen");
      await sdk.chat.getState().set("seen", true);
      if (command) sdk.chat.processSlashCommand({ ...command, user: USER });
      if (action) sdk.chat.processAction({ ...action, user: USER });
      const handOver = (text) => sdk.chat.processMessage(sdk, PLACE.threadId, async () => written(text, text));
      waitUntil(sleep(delayMs).then(() => texts.forEach(handOver)));
      return new Response("<Response/>");
    },
    async postMessage(_threadId, { markdown, card }) {
      history.push({ ...written(String(history.length), markdown?.replaceAll("*", ""), { isMe: true }), card });
      return history.at(-1);
    },
    fetchMessages: async (_threadId, { limit, direction }) => ({
      messages: direction === "forward" ? history.slice(0, limit) : history.slice(-limit),
      nextCursor: history.length > limit ? "more" : undefined,
    }),
    ...overrides,
  };
  const adapter = await create(sdk, { logs });
  const webhook = { url: "http://127.0.0.1:1/?challenge=42", headers: new Headers() };
  const receive = (body, method = "POST") => adapter.receive({ ...webhook, method, body: JSON.stringify(body) ?? "" });
  return { sdk, adapter, history, logs, receive };
}

test("a verification request gets the adapter's own response", async () => {
  const { receive } = await bridgeAcme();
  expect(await (await receive(undefined, "GET")).response.text()).toBe("42");
});

test("a channel is private if the adapter calls it a DM, by its id or on being asked", async () => {
  const { adapter } = await bridgeAcme({
    isDM(id) {
      if (id === "acme:huddle") throw new Error("Not a thread's id");
      return id === "acme:direct";
    },
    fetchChannelInfo: async (id) => ({ id, isDM: id === "acme:huddle" }),
  });
  const asking = ["direct", "huddle", "room"].map((channelId) =>
    adapter.directory.isPrivate({ workspaceId: "acme", channelId }),
  );
  expect(await Promise.all(asking)).toEqual([true, true, false]);
});

test("overlapping webhooks each get their own messages, in order", async () => {
  const { receive } = await bridgeAcme();
  const [slow, fast] = await Promise.all([
    receive({ texts: ["@helper a", "b"], delayMs: 30 }),
    receive({ texts: ["c"], delayMs: 5 }),
  ]);
  expect(slow).toMatchObject({ message: { kind: "mention", bareText: "a", threadId: "room:1" }, more: [{ id: "b" }] });
  expect(Number(slow.message.position)).toBeLessThan(Number(slow.more[0].position));
  expect(fast).toMatchObject({ message: { id: "c", kind: "subscribed" }, more: [] });
  expect((await receive({ texts: ["c"] })).message.id).toBe("c");
});

test("edits and deletions are passed on, also of the bot's own messages", async () => {
  const { sdk, receive } = await bridgeAcme({
    async handleWebhook() {
      await sdk.chat.processMessageUpdated({ threadId: PLACE.threadId, message: async () => written("a", "New") });
      await sdk.chat.processMessageDeleted({ threadId: PLACE.threadId, channelId: "acme:room", messageId: "b" });
      return new Response("");
    },
  });
  const where = { kind: "subscribed", channelId: "room", threadId: "room:1" };
  expect(await receive({})).toMatchObject({
    message: { ...where, id: "a", text: "New", isEdit: true },
    more: ["b", "#b"].map((id) => ({ ...where, id, isDeleted: true })),
  });
});

test("an event outside any webhook is reported", async () => {
  const { sdk, receive, logs } = await bridgeAcme();
  await receive({});
  await sdk.chat.processMessage(sdk, PLACE.threadId, written("x", "Hi"));
  expect(logs).toMatchObject([{ level: "error", adapter: "acme" }]);
});

test("a click on a command's card returns to the command's conversation", async () => {
  const { adapter, receive, history } = await bridgeAcme();
  const { message } = await receive({ command: { command: "/bot", text: "go", channelId: "acme:room" } });
  const request = { requestId: "r-1", threadId: message.threadId, buttons: [{ label: "Yes", choice: "y" }] };
  await adapter.show(message.place, page("Go?", { panel: { title: "Go?", request } }), undefined, STAMP);
  const [{ id: actionId, value }] = history[0].card.children.at(-1).children;
  const click = await receive({ action: { actionId, value, messageId: "0", threadId: "acme:room:0" } });
  expect(click.message).toMatchObject({ threadId: "room", place: message.place, click: { choice: "y" } });
});

test("without edits nothing streams, and a recorded message is not posted again", async () => {
  const { adapter, history } = await bridgeAcme();
  expect(adapter.style(PLACE, { plain: false, streaming: true })).toMatchObject({ grows: "never", maxSize: 1380 });
  const { id } = await adapter.show(PLACE, page("Done"), undefined, STAMP);
  expect(await adapter.show(PLACE, page("Done"), { id }, STAMP)).toEqual({ id: "#0", text: "Done" });
  expect(history).toHaveLength(1);
  expect(adapter.files.upload).toBeUndefined();
});

test("find claims the post whose response was lost, and no earlier answer with the same words", async () => {
  const { sdk, adapter, history } = await bridgeAcme();
  history.push(written("old", "Done", { isMe: true, ageMs: 9000 }), written("theirs", "Done"));
  await adapter.show(PLACE, page("**Done**"), undefined, { ...STAMP, reference: "previous" });
  const { postMessage } = sdk;
  sdk.postMessage = (...args) => postMessage(...args).then(() => Promise.reject(new Error("socket hang up")));
  const lost = adapter.show(PLACE, page("**Done**"), undefined, STAMP);
  await expect(lost).rejects.toMatchObject({ trouble: { kind: "uncertain" } });
  const search = { reference: "ref", after: "0" };
  const found = await adapter.find(PLACE, { ...search, lost: [page("**Done**")] });
  expect(found).toEqual([{ id: "#3", text: "**Done**" }]);
  expect(await adapter.find(PLACE, search)).toEqual([]);
});

test("find claims one message for a lost post, and none that only opens with its words", async () => {
  const { adapter, history } = await bridgeAcme({ postMessage: () => Promise.reject(new Error("socket hang up")) });
  const lost = page("The deploy of the billing service to the staging cluster has\n1. [finished](https://a.example)");
  await expect(adapter.show(PLACE, lost, undefined, STAMP)).rejects.toMatchObject({ trouble: { kind: "uncertain" } });
  const find = async () =>
    (await adapter.find(PLACE, { reference: "ref", after: "0", lost: [lost] })).map(({ id }) => id);
  const write = (id, end) =>
    history.push(written(id, `The deploy of the billing service to the staging cluster has ${end}`, { isMe: true }));
  write("a", "failed");
  write("b", "finished badly");
  expect(await find()).toEqual([]);
  write("c", "finished");
  write("d", "finished");
  expect(await find()).toEqual(["#d"]);
});

test("earlier gives the first message and the latest ones", async () => {
  const { adapter, history } = await bridgeAcme();
  history.push(...["a", "b", "c", "d", "e", "q"].map((id) => written(id, id, { ageMs: 1000 })));
  const earlier = async (limit) => {
    const { messages, hasGap } = await adapter.history.earlier({ place: PLACE, id: "q", sentAt: Date.now() }, limit);
    return [messages.map(({ text }) => text).join(""), hasGap];
  };
  expect([await earlier(3), await earlier(5)]).toEqual([
    ["ade", true],
    ["abcde", false],
  ]);
});

test("a whisper is ephemeral where it can be, and fails where there is no private way", async () => {
  const to = { place: PLACE, author: USER };
  const postEphemeral = vi.fn(async () => ({ id: "e" }));
  await (await bridgeAcme({ postEphemeral })).adapter.actions.whisper(to, "Psst");
  expect(postEphemeral).toHaveBeenCalledWith(PLACE.threadId, "u", { markdown: "Psst" });
  const { adapter, history } = await bridgeAcme({ postEphemeral: async () => null });
  await expect(adapter.actions.whisper(to, "Psst")).rejects.toMatchObject({ trouble: { kind: "forbidden" } });
  expect(history).toEqual([]);
});

test("a file is fetched by its adapter from what was stored, unless it is declared too large", async () => {
  const rehydrateAttachment = vi.fn(({ fetchMetadata }) => ({ fetchData: async () => Buffer.from(fetchMetadata.key) }));
  const { adapter, history } = await bridgeAcme({ rehydrateAttachment });
  history.push({
    ...written("a", "", { ageMs: 1000 }),
    attachments: [{ type: "audio", fetchMetadata: { key: "k1" } }],
  });
  const { messages } = await adapter.history.earlier({ place: PLACE, id: "q", sentAt: Date.now() }, 5);
  const [file] = JSON.parse(JSON.stringify(messages[0].attachments));
  const download = (by, more = {}) => by.files.download({}, { ...file, ...more }, "a", new AbortController().signal);
  expect([file.isVoice, await (await download(adapter)).text()]).toEqual([true, "k1"]);
  await expect(download(adapter, { size: 21 * 2 ** 20 })).rejects.toThrow("it is over 20 MB");
  expect(rehydrateAttachment).toHaveBeenCalledOnce();
  await expect(download((await bridgeAcme()).adapter)).rejects.toMatchObject({ name: "FileUnavailable" });
});

test("a click on a custom card is an action", async () => {
  const { receive } = await bridgeAcme();
  const action = { actionId: "refund", value: "7", messageId: "0" };
  const { message } = await receive({ action: { ...action, threadId: "acme:room:0" } });
  expect(message).toMatchObject({ kind: "click", threadId: "room:0", action });
});
