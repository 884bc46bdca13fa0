import { sql } from "drizzle-orm";
import { describe, expect } from "vitest";
import { sleep } from "../../lib/support/time.ts";
import { PLATFORMS, pausing, test, until } from "../support/world.ts";
import { callTool } from "./tool-calls.ts";

/** Edits are ordered by the millisecond. */
async function editTwice(platform, sent, [first, second], options?) {
  const earlier = platform.edit(sent, first, options);
  await sleep(3);
  return [earlier, platform.edit(sent, second, options)];
}

describe.for(PLATFORMS)("on %s", (name) => {
  async function open(start, options = {}) {
    const world = await start(options);
    return [world, world[name]];
  }

  /** All that a later turn in that conversation learns, from its prompt and from a search for "code". */
  async function later(world, sent) {
    const next = world[name].reply(sent, "and now?", { mention: true });
    const { results } = await callTool(world, next, "search_history", { query: "code" });
    return { prompt: world.model.calls.at(-2).prompt, found: results.map(({ snippet }) => snippet).join("\n") };
  }

  async function expectLater(world, sent, { has = [], lacks = [] }) {
    for (const seen of Object.values(await later(world, sent))) {
      for (const text of has) expect(seen).toContain(text);
      for (const text of lacks) expect(seen).not.toContain(text);
    }
  }

  /** Sends a message, does `meanwhile` while its answer is being written, and lets every turn end. */
  async function during(world, sent, meanwhile) {
    const first = world.model.calls.length;
    const { script, go } = pausing("A slow answer, in several chunks, so that it can pause.");
    world.model.script = (_, index) => (index === first ? script : {});
    await world.send(sent);
    await until(() => world.model.calls.length > first);
    await meanwhile();
    go();
    await world.idle();
  }

  test.for(["mention", "dm", "reply"])("a %s follows its edits and its deletion", async (kind, { start }) => {
    const [world, platform] = await open(start);
    const root = kind === "dm" ? platform.dm("hello") : platform.mention("hello");
    await world.ask(root);
    const mention = kind === "mention";
    const sent = mention ? platform.mention("code one") : platform.reply(root, "code one");
    await world.ask(sent);
    const [first, second] = await editTwice(platform, sent, ["code two", "code three"], { mention });
    // Twice, and out of order.
    for (const edit of [second, first, second]) await world.ask(edit);
    expect(world.model.calls).toHaveLength(2);
    await expectLater(world, sent, { has: ["code three"], lacks: ["code one", "code two"] });

    const [answer] = platform.botMessages(sent);
    await world.ask(platform.remove(sent));
    await world.ask(second);
    expect(world.model.calls).toHaveLength(4);
    await expectLater(world, answer, { lacks: ["code t"] });
  });

  test("a message that was read as context follows too", async ({ start }) => {
    const [world, platform] = await open(start);
    const root = platform.say("code root");
    const reply = platform.reply(root, "code reply");
    const sent = platform.reply(root, "hello", { mention: true });
    await world.ask(sent);
    await world.ask(platform.edit(root, "code changed"));
    await world.ask(platform.remove(reply));
    await expectLater(world, sent, { has: ["code changed"], lacks: ["code root", "code reply"] });
  });

  test("so does context that changes while the answer is being written", async ({ start }) => {
    const [world, platform] = await open(start);
    const root = platform.say("code root");
    const reply = platform.reply(root, "code reply");
    const sent = platform.reply(root, "hello", { mention: true });
    await during(world, sent, async () => {
      const [first, second] = await editTwice(platform, root, ["code first", "code changed"]);
      const edit = platform.edit(reply, "code reply, edited");
      for (const change of [second, first, platform.remove(reply), edit]) await world.send(change);
    });
    await expectLater(world, sent, { has: ["code changed"], lacks: ["code root", "code first", "code reply"] });
    const rows = await world.rows(sql`select * from threadline.messages where key like ${`${world.id}/%`}`);
    expect(JSON.stringify(rows)).not.toMatch(/code (root|first|reply)/);
  });

  test("what came before `new` is not searched, even after an edit", async ({ start }) => {
    const [world, platform] = await open(start);
    const sent = platform.dm("code old");
    await world.ask(sent);
    for (const text of ["new", "code kept"]) await world.ask(platform.dm(text));
    await expectLater(world, sent, { has: ["code kept"], lacks: ["code old"] });
    await world.ask(platform.edit(sent, "code old, edited"));
    await expectLater(world, sent, { has: ["code kept"], lacks: ["code old"] });
  });

  test("an answer that is deleted is forgotten", async ({ start }) => {
    const [world, platform] = await open(start);
    world.model.script = { text: "code answer" };
    const sent = platform.mention("code question");
    await world.ask(sent);
    await world.ask(platform.remove(platform.botMessages(sent)[0]));
    await expectLater(world, sent, { has: ["code question"], lacks: ["code answer"] });
  });

  test("so is the answer to a command", async ({ start }) => {
    const [world, platform] = await open(start);
    world.model.script = () => ({ text: "code one" });
    const sent = platform.command("hello");
    await world.ask(sent);
    await world.ask(platform.remove(platform.botMessages(sent).at(-1)));
    await world.ask(platform.command("and now?"));
    expect(world.model.calls.at(-1).prompt).toContain("hello");
    expect(world.model.calls.at(-1).prompt).not.toContain("code one");
  });

  test("an edit takes away the preview and the file that it no longer has", async ({ start }) => {
    const [world, platform] = await open(start);
    const files = ["code kept", "code gone"].map((data) => ({ name: "a.txt", mimeType: "text/plain", data }));
    const preview = { title: "code preview", from_url: "https://example.com" };
    const sent = platform.dm("see", { files, extra: { [name === "slack" ? "attachments" : "embeds"]: [preview] } });
    await world.ask(sent);
    for (const request of await platform.edit(sent, "see now").webhooks()) {
      const body = await request.json();
      const edited = body.event?.message ?? body.data;
      (edited.files ?? edited.attachments).pop();
      edited[name === "slack" ? "attachments" : "embeds"] = [];
      const text = JSON.stringify(body);
      await world.post(name === "slack" ? await platform.sign(text) : new Request(request, { body: text }));
    }
    await expectLater(world, sent, { has: ["code kept"], lacks: ["code gone", "code preview"] });
  });

  test("a deleted message takes its files with it", async ({ start }) => {
    const [world, platform] = await open(start);
    const root = platform.mention("hello");
    await world.ask(root);
    const sent = platform.reply(root, "see", { files: [{ name: "a.txt", mimeType: "text/plain", data: "code file" }] });
    await world.ask(sent);
    await expectLater(world, root, { has: ["code file"] });
    await world.ask(platform.edit(sent, "see this"));
    await expectLater(world, root, { has: ["code file"] });
    await world.ask(platform.remove(sent));
    await expectLater(world, root, { lacks: ["code file"] });
  });

  test.for(["edit", "remove"])("the summary is made again after a covered message's %s", async (change, { start }) => {
    const [world, platform] = await open(start, { channels: { chatOptions: { messageHistory: { maxMessages: 10 } } } });
    const isSummary = ({ prompt }) => prompt.startsWith("Bring the summary");
    world.model.script = (call) => (isSummary(call) ? { text: `Noted: ${call.prompt.match(/code \w+/g)}` } : {});
    const summary = async () =>
      (await world.rows(sql`select summary from threadline.conversations where bot = ${world.id}`))[0].summary;
    const lastAsked = () => world.model.calls.findLast((call) => !isSummary(call)).prompt;
    const sent = platform.dm("code old");
    await world.ask(sent);
    await world.ask(platform.dm("code kept"));
    for (let count = 0; count < 4; count++) await world.ask(platform.dm("more"));
    expect(await until(summary)).toContain("code old");

    await world.ask(platform[change](sent, "code new"));
    await world.ask(platform.dm("more"));
    expect(lastAsked()).not.toContain("code old");
    await until(summary);
    await world.ask(platform.dm("more"));
    expect(lastAsked()).toContain(change === "edit" ? "Noted: code new,code kept" : "Noted: code kept");
  });

  test("an edit that adds a mention is answered once", async ({ start }) => {
    const [world, platform] = await open(start);
    const sent = platform.say("anyone?");
    await world.ask(sent);
    await world.ask(platform.edit(sent, "anyone at all?"));
    expect(world.model.calls).toHaveLength(0);
    const edit = platform.edit(sent, "code one", { mention: true });
    await world.ask(edit);
    await world.ask(edit, { retry: 1 });
    await world.ask(platform.edit(sent, "code two", { mention: true }));
    await world.ask(edit, { retry: 2 });
    expect(world.texts(sent)).toHaveLength(1);
    await expectLater(world, sent, { has: ["code two"], lacks: ["code one"] });
  });

  test("adding a mention wakes a reply that was only listened to", async ({ start }) => {
    const [world, platform] = await open(start);
    const root = platform.mention("mute");
    await world.ask(root);
    const sent = platform.reply(root, "code one");
    expect(await world.ask(sent)).toHaveLength(1);
    await world.ask(platform.edit(sent, "code two", { mention: true }));
    expect(world.lastPrompt().match(/code \w+/g)).toEqual(["code two"]);
    expect(await world.ask(platform.edit(sent, "code three", { mention: true }))).toHaveLength(2);
    await world.ask(platform.remove(sent));
    await expectLater(world, root, { lacks: ["code t"] });
  });

  test.for(["before", "during", "after"])(
    "a mention added %s a reply's answer brings no second",
    async (when, { start }) => {
      const [world, platform] = await open(start);
      const root = platform.mention("hello");
      const sent = platform.reply(root, "code one");
      const edit = () => world.send(platform.edit(sent, "code two", { mention: true }));
      if (when === "before") await during(world, root, () => world.send(sent).then(edit));
      else {
        await world.ask(root);
        await (when === "during" ? during(world, sent, edit) : world.ask(sent).then(edit));
      }
      await world.idle();
      await world.ask(platform.edit(sent, "code three", { mention: true }));
      expect(world.texts(root)).toHaveLength(2);
      await expectLater(world, root, { has: ["code three"], lacks: ["code one", "code two"] });
    },
  );

  test("a mention added to a waiting reply counts in a muted thread", async ({ start }) => {
    const [world, platform] = await open(start);
    const root = platform.mention("mute");
    await world.ask(root);
    await during(world, platform.reply(root, "hello", { mention: true }), async () => {
      const sent = platform.reply(root, "code one");
      await world.send(sent);
      await world.send(platform.edit(sent, "code two", { mention: true }));
    });
    expect(world.texts(root)).toHaveLength(3);
    expect(world.lastPrompt().match(/code \w+/g)).toEqual(["code two"]);
  });

  test("waiting messages are answered as they now stand", async ({ start }) => {
    const [world, platform] = await open(start);
    const first = platform.dm("hello");
    await during(world, first, async () => {
      const waiting = ["code gone", "code old", "code also gone"].map((text) => platform.dm(text));
      for (const sent of waiting) await world.send(sent);
      await world.send(platform.edit(waiting[1], "code new"));
      for (const sent of [waiting[0], waiting[2]]) await world.send(platform.remove(sent));
    });
    expect(world.texts(first)).toHaveLength(2);
    expect(world.lastPrompt().match(/code \w+|\[no text]/g)).toEqual(["code new"]);
    await expectLater(world, first, { has: ["code new"], lacks: ["gone", "code old"] });
  });

  test("a message that is deleted while it waits gets no answer", async ({ start }) => {
    const [world, platform] = await open(start);
    const root = platform.mention("hello");
    await during(world, root, async () => {
      const sent = platform.reply(root, "code gone");
      await world.send(sent);
      await world.send(platform.remove(sent));
    });
    expect([world.texts(root).length, world.model.calls.length]).toEqual([1, 1]);
    await expectLater(world, root, { lacks: ["code gone"] });
  });

  test.for([
    ["edit", false],
    ["remove", false],
    ["edit", true],
    ["remove", true],
  ])("%s during the answer holds afterwards (rewritten by a handler: %s)", async ([change, rewrites], { start }) => {
    const onDirectMessage = (thread, message, byDefault) => byDefault(thread, { ...message, text: `${message.text}!` });
    const [world, platform] = await open(start, rewrites ? { channels: { handlers: { onDirectMessage } } } : {});
    const sent = platform.dm("code old");
    await during(world, sent, () => world.send(platform[change](sent, "code new")));
    expect(world.texts(sent)).toHaveLength(1);
    const has = change === "edit" && !rewrites ? ["code new"] : [];
    await expectLater(world, platform.botMessages(sent)[0], { has, lacks: ["code old"] });
  });
});
