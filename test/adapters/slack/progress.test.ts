import { expect, test } from "vitest";
import { page, stage, stamp } from "./stage.ts";

const search = { id: "a", title: "Search", status: "in_progress", details: "cats" };
const grouped = (...tasks) => ({ layout: "grouped", title: "Working", tasks });

async function inThread(options?) {
  const world = await stage(options);
  const sent = world.slack.mention("Look it up");
  const { place } = await world.hear(sent);
  let shown: unknown;
  const show = async (fields) => (shown = await world.adapter.show(place, page(fields), shown, stamp));
  return { ...world, sent, place, show };
}

test("tasks join a stream that began with text, and only changes are sent", async () => {
  const { slack, sent, show, argsOf } = await inThread();
  const read = { id: "b", title: "Read", status: "complete" };
  await show({ text: "Well", final: false });
  await show({ text: "Well", final: false, progress: grouped(search, read) });
  await show({ text: "Well", final: false, progress: grouped(search, read) });
  const progress = grouped({ ...search, status: "complete", output: "3 hits" }, read);
  expect(await show({ text: "Well, three.", progress })).toMatchObject({ progress, streaming: false });
  expect(argsOf("chat.startStream")[0].task_display_mode).toBe("plan");
  expect(argsOf("chat.appendStream").map(({ chunks }) => chunks.length)).toEqual([3]);
  expect(argsOf("chat.stopStream")[0].chunks).toEqual([
    { type: "task_update", id: "a", title: "Search", status: "complete", output: "3 hits" },
    { type: "markdown_text", text: ", three." },
  ]);
  expect(slack.botMessages(sent)).toMatchObject([{ text: "Well, three.", tasks: [{ status: "complete" }, read] }]);
});

test("a finished page with tasks and no text is streamed and closed, its long fields cut", async () => {
  const { slack, sent, show, argsOf } = await inThread();
  const progress = {
    layout: "timeline",
    tasks: [{ ...search, status: "error", title: "x".repeat(300), output: "y".repeat(999) }],
  };
  expect((await show({ progress })).streaming).toBe(true);
  await show({ progress });
  expect(argsOf("chat.startStream")[0].task_display_mode).toBe("timeline");
  expect(slack.botMessages(sent)).toMatchObject([{ streaming: false, tasks: [{ title: `${"x".repeat(255)}…` }] }]);
});

test("once its stream has expired, progress is edited in as text", async () => {
  const { slack, sent, show } = await inThread();
  await show({ final: false, progress: grouped(search) });
  slack.expireStreams();
  const next = { progress: grouped({ ...search, status: "error" }), progressText: "Search failed" };
  expect((await show(next)).text).toBeUndefined();
  expect(await show(next)).toMatchObject({ text: "", progress: next.progress });
  expect(slack.botMessages(sent)).toMatchObject([{ text: "Search failed" }]);
});

test("open tasks are closed before their stream stops, and say that they were open", async () => {
  const { slack, sent, show } = await inThread();
  const progress = grouped(search, { id: "b", title: "Refund", status: "pending" });
  await show({ final: false, progress });
  await show({ progress });
  expect(slack.botMessages(sent)[0].tasks).toMatchObject([
    { title: "Search (still running)", status: "complete" },
    { title: "Refund (waiting)", status: "complete" },
  ]);
});

test("more tasks than a stream holds become lines above the text", async () => {
  const { slack, sent, show } = await inThread();
  await show({ text: "So", final: false, progress: grouped(search) });
  const many = grouped(...Array.from({ length: 60 }, (_, id) => ({ ...search, id: String(id) })));
  for (let step = 0; step < 2; step++) await show({ text: "So far", progress: many, progressText: "Search ×60" });
  expect(slack.botMessages(sent)).toMatchObject([{ text: "Search ×60\n\nSo far", streaming: false }]);
});

test("an app that is no agent sets a status and no session", async () => {
  const { slack, adapter, sent, place, argsOf } = await inThread();
  await adapter.lifecycle.typing.start(place, "is calling search…");
  await adapter.lifecycle.typing.stop(place);
  expect([slack.statuses(sent), slack.isTyping(sent)]).toEqual([["is calling search…"], false]);
  expect(argsOf("agents.sessions.setStatus")).toEqual([]);
});

test("a refused session does not cost the status", async () => {
  const { slack, adapter, sent, place } = await inThread({ agentView: true });
  await adapter.lifecycle.typing.start(place, "is typing…");
  expect([slack.statuses(sent), slack.sessionStatus(sent)]).toEqual([["is typing…"], undefined]);
});

test("the stop button shows while an agent works, and goes when the work ends or it is pressed", async () => {
  const { slack, adapter, hear, sent, place } = await inThread({ agentView: true });
  slack.declareAgent();
  await adapter.lifecycle.typing.start(place, "is typing…");
  await adapter.lifecycle.typing.stop(place);
  expect(slack.sessionStatus(sent)).toBe("active");
  await adapter.lifecycle.typing.start(place, "is typing…");
  expect(slack.sessionStatus(sent)).toBe("processing");
  const stop = await hear(slack.pressStop(sent));
  expect(stop).toMatchObject({ kind: "subscribed", text: "stop", isStopButton: true, threadId: sent.room });
  expect(slack.sessionStatus(sent)).toBe("active");
});

test.for([true, false])("a stop in a DM reaches its conversation (agent view: %s)", async (agentView) => {
  const { slack, hear } = await stage({ agentView });
  const sent = slack.dm("Write a book");
  expect(await hear(slack.pressStop(sent))).toMatchObject({ kind: "dm", threadId: (await hear(sent)).threadId });
});

test("a stream that the stop button halted can be removed", async () => {
  const { slack, adapter, sent, place, show } = await inThread();
  const shown = await show({ text: "Once", final: false });
  slack.pressStop(sent);
  await adapter.remove(place, shown);
  expect(slack.botMessages(sent)).toEqual([]);
});
