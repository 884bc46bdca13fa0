import { expect, test } from "vitest";
import { setUp } from "./discord-stage.ts";

const file = { name: "Q3 report.csv", mimeType: "text/csv", data: new Uint8Array([0, 255, 13, 10]) };

test("uploads a file once, and finds it under the name that it was given", async () => {
  const { discord, adapter, turn, stamp } = await setUp();
  const sent = discord.mention("Report");
  const { place, find } = await turn(sent);
  const once = stamp();
  const shown = await adapter.files.upload(place, file, once);
  expect(await adapter.files.upload(place, file, once)).toEqual({ id: shown.id, fileName: "Q3 report.csv" });
  expect(discord.botMessages(sent)).toMatchObject([{ files: [{ ...file, name: "Q3_report.csv" }] }]);
  expect(await find()).toEqual([shown]);
});

test("a file can be a command's first output", async () => {
  const { discord, adapter, turn, stamp } = await setUp();
  const sent = discord.command("Report");
  const { place, show, find } = await turn(sent);
  expect(await find()).toEqual([]);
  const first = await adapter.files.upload(place, file, stamp());
  const text = await show({ text: "Here" }, undefined, stamp(false));
  const second = await adapter.files.upload(place, { ...file, name: "b.csv" }, stamp(false));
  expect(await find()).toEqual([first, text, second]);
  expect(discord.botMessages(sent).map(({ files }) => files.length)).toEqual([1, 0, 1]);
});

test("a file that is too large is rejected", async () => {
  const { discord, adapter, turn, stamp } = await setUp();
  const { place } = await turn(discord.dm("Report"));
  const upload = adapter.files.upload(place, { ...file, data: new Uint8Array(20 * 2 ** 20 + 1) }, stamp());
  await expect(upload).rejects.toMatchObject({ trouble: { kind: "rejected" }, code: 40005 });
});

test.for([
  ["thumbsup", "👍"],
  [":white_check_mark:", "✅"],
  ["heavy_check_mark", "✔️"],
  ["100", "💯"],
  ["#️⃣", "#️⃣"],
  ["👩🏽‍💻", "👩🏽‍💻"],
  ["🇳🇴", "🇳🇴"],
  ["ship:123", "ship:123"],
  ["<a:ship:123>", "ship:123"],
])("reacts with %s", async ([written, emoji]) => {
  const { discord, adapter, hear } = await setUp();
  const sent = discord.mention("Done?");
  const question = await hear(sent);
  for (const isAdded of [true, true, false, false]) {
    await adapter.actions.react(question, sent.id, written, isAdded);
    expect(discord.messages(sent)[0].reactions).toEqual(isAdded ? [emoji] : []);
  }
});

test.for(["mention", "forumPost"])("reacts from inside a thread to the %s that began it", async (how) => {
  const { discord, adapter, hear } = await setUp();
  const root = discord[how]("Deploy");
  await adapter.actions.react(await hear(discord.reply(root, "Done?")), root.id, "rocket", true);
  expect(discord.messages(root).map(({ reactions }) => reactions)).toEqual([["🚀"], []]);
});

test("sends no reaction that a model made up, and waits out a brief limit", async () => {
  const { discord, adapter, hear } = await setUp();
  const question = await hear(discord.dm("Done?"));
  await expect(adapter.actions.react(question, question.id, "no_such", true)).rejects.toThrow("Give the emoji itself");
  await expect(adapter.actions.react(question, "../1", "👍", true)).rejects.toThrow("No message has that id");
  expect(discord.calls).toEqual([]);
  const faults = [{ retryAfterMs: 20 }];
  discord.disturb(() => faults.shift());
  await adapter.actions.react(question, question.id, "eyes", true);
  expect(discord.messages()[0].reactions).toEqual(["👀"]);
});

test("whispers to a command in place, also while it is thinking, and by DM once its token is spent", async () => {
  const { discord, adapter, turn, hear } = await setUp();
  const sent = discord.command("Sign in", { user: "42" });
  await adapter.actions.whisper(await hear(sent), "one");
  const { question, show } = await turn(sent);
  await show({ text: "Public" });
  await adapter.actions.whisper(question, "two");
  discord.expireInteractions();
  await adapter.actions.whisper(question, "three");
  expect(discord.whispers("42")).toEqual(["one", "two", "three"]);
  expect(discord.botMessages(sent)).toMatchObject([
    { text: "one", ephemeral: true },
    { versions: ["Public"], ephemeral: false },
    { text: "two", ephemeral: true },
  ]);
});

test("a whisper fails when DMs are closed", async () => {
  const { discord, adapter, hear } = await setUp();
  const question = await hear(discord.mention("Sign in"));
  discord.disturb(({ args }) => (args.channel === discord.dmChannelId ? { status: 403, code: 50007 } : undefined));
  await expect(adapter.actions.whisper(question, "Secret")).rejects.toMatchObject({ trouble: { kind: "forbidden" } });
  expect(discord.messages().filter(({ fromBot }) => fromBot)).toEqual([]);
});

test("a whisper in a DM gets no preview, and is not taken for a page of the answer", async () => {
  const { discord, adapter, turn } = await setUp();
  const { question, find, last } = await turn(discord.dm("Sign in"));
  await adapter.actions.whisper(question, "https://sign-in.test/once");
  expect(last()).toMatchObject({ text: "https://sign-in.test/once", raw: { flags: 4 } });
  expect(await find()).toEqual([]);
});

test("a later attempt finds the thread of a question that has since been deleted", async () => {
  const { discord, adapter, turn } = await setUp();
  const sent = discord.mention("Hi");
  const { question, place, show } = await turn(sent);
  await show({ text: "Answer" });
  discord.remove(sent);
  expect(await adapter.lifecycle.open(question.place, question)).toEqual(place);
});
