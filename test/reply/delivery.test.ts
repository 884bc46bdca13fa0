import { Card, CardText } from "chat";
import { describe, expect } from "vitest";
import { PLATFORMS, pausing, test, until, words } from "../support/world.ts";

const isWrite = (call) => /^chat\.|^(POST|PATCH) .*(messages|:message|:token)$/.test(call.name);
const wordsOf = (texts) =>
  texts
    .join(" ")
    .match(/word\d+/g)
    .join(" ");

/** Applies a fault to the nth write, counting from zero. */
function onWrite(platform, nth, fault) {
  let seen = 0;
  platform.disturb((call) => (isWrite(call) && seen++ === nth ? fault : undefined));
}

describe.concurrent.each(PLATFORMS)("%s", (name) => {
  const QUICK = { adapter: { streaming: { updateIntervalMs: 10 } } };
  const pageWords = name === "slack" ? 1400 : 250;

  test("shows the first words while the model is still writing", async ({ start }) => {
    const world = await start();
    const { script, go } = pausing(words(40), 1);
    world.model.script = script;
    const mention = world[name].mention("Hi");
    await world.send(mention);
    await until(() => world.texts(mention).length);
    expect(world.texts(mention)).toEqual([words(40).slice(0, 16)]);
    go();
    await world.idle();
    expect(world[name].botMessages(mention)).toMatchObject([{ text: words(40), streaming: false }]);
  });

  test("paces updates, by updateIntervalMs", async ({ start }) => {
    const versions = async (updateIntervalMs) => {
      const world = await start({ adapter: { streaming: { updateIntervalMs } } });
      world.model.script = { text: words(80), chunkMs: 20 };
      const mention = world[name].mention("Hi");
      await world.ask(mention);
      return world[name].botMessages(mention)[0].versions.length;
    };
    expect(await versions(60_000)).toBe(2);
    expect(await versions(10)).toBeGreaterThan(4);
  });

  test("splits a long answer into pages with closed code blocks", async ({ start }) => {
    const world = await start(QUICK);
    const code = words(3 * pageWords).replace(/((?:\S+ ){8})/g, "$1\n");
    world.model.script = { text: `Here:\n\n\`\`\`js\n${code}\n\`\`\`\n\nDone.`, chunkChars: 500, chunkMs: 2 };
    const pages = await world.ask(world[name].mention("Hi"));
    expect(pages.length).toBeGreaterThan(2);
    expect(wordsOf(pages)).toBe(words(3 * pageWords));
    for (const page of pages) expect(page.match(/```(js)?/g)).toEqual(["```js", "```"]);
  });

  const faults = [{ drop: "response" }, { drop: "request" }, { status: 500 }, { retryAfterMs: 300 }];
  describe.each(["mention", "dm", "command"])("a %s", (action) => {
    test.for(faults.flatMap((fault) => [0, 1, 2, 3].map((nth) => [fault, nth])))(
      "is whole and shown once after %o on write %i",
      async ([fault, nth], { start }) => {
        const world = await start(QUICK);
        const text = words(2 * pageWords);
        world.model.script = { text, chunkChars: Math.ceil(text.length / 3), chunkMs: 30 };
        onWrite(world[name], nth, fault);
        const sent = world[name][action]("Hi");
        expect(wordsOf(await world.ask(sent))).toBe(text);
        expect(world[name].botMessages(sent).some((message) => message.streaming)).toBe(false);
        expect(world.model.calls).toHaveLength(1);
      },
    );
  });

  test("waits as long as a 429 asks", async ({ start }) => {
    const world = await start({ adapter: { streaming: false } });
    const times = [];
    world[name].disturb((call) =>
      isWrite(call) && times.push(performance.now()) === 1 ? { retryAfterMs: 1000 } : undefined,
    );
    expect(await world.ask(world[name].dm("Hi"))).toHaveLength(1);
    expect(times).toHaveLength(2);
    expect(times[1] - times[0]).toBeGreaterThanOrEqual(1000);
  });

  test("sends no optional update after a 429", async ({ start }) => {
    const world = await start(QUICK);
    world.model.script = { text: words(200), chunkMs: 20 };
    onWrite(world[name], 1, { retryAfterMs: 100 });
    const sent = world[name].dm("Hi");
    await world.ask(sent);
    expect(world[name].botMessages(sent)[0].versions).toEqual([expect.any(String), words(200)]);
  });

  test("a lost post never adopts the previous turn's answer", async ({ start }) => {
    const world = await start({ adapter: { streaming: false } });
    world.model.script = (_, index) => ({ text: `Answer ${index}`, firstChunkMs: 100 });
    onWrite(world[name], 1, { drop: "request" });
    const [first, second] = [world[name].dm("One"), world[name].dm("Two")];
    await world.send(first);
    expect(await world.ask(second)).toEqual(["Answer 0", "Answer 1"]);
  });

  test("a shorter second try removes the pages of the first", async ({ start }) => {
    const world = await start(QUICK);
    const first = { text: words(4 * pageWords), chunkChars: pageWords * 8, chunkMs: 50, breakAfterChunks: 3 };
    world.model.script = (_, index) => (index ? { text: "Short." } : first);
    expect(await world.ask(world[name].mention("Hi"))).toEqual(["Short."]);
  });

  test.for([1, 3, 200])("never pings a group, in chunks of %i", async (chunkChars, { start }) => {
    const world = await start({ adapter: { streaming: { updateIntervalMs: 1 } } });
    const text = "<!channel> <!here|here> <!subteam^S123> @everyone @here <@&123456789012345678> ops@here.example";
    world.model.script = { text, chunkChars, chunkMs: 3 };
    for (const sent of [world[name].mention("Hi"), world[name].dm("Hi")]) {
      await world.ask(sent);
      const [message] = world[name].botMessages(sent);
      expect(message.pinged).toBe(false);
      expect(message.text.replaceAll("\u200b", "")).toBe(text);
      expect(message.text).toContain("ops@here.example");
    }
  });

  test("a permanent refusal ends the turn, tells the operator and frees the conversation", async ({ start }) => {
    const world = await start({ env: { MODEL_TIMEOUT_MS: "500" } });
    world.model.script = { text: words(4000), chunkMs: 20 };
    world[name].disturb(() => (name === "slack" ? { error: "is_archived" } : { status: 403, code: 50013 }));
    await world.ask(world[name].dm("One"));
    expect(world.logs).toContainEqual(
      expect.objectContaining({ level: "error", message: "The reply is undeliverable" }),
    );
    expect(world.model.calls[0].open).toBe(false);

    world[name].disturb();
    world.model.script = {};
    expect(await world.ask(world[name].dm("Two"))).toHaveLength(1);
    expect(await world.statuses()).toEqual(["undeliverable", "answered"]);
  });

  test("text that is refused in every form gives way to a reason", async ({ start }) => {
    const world = await start();
    world.model.script = { text: "A banned word" };
    const refusal = name === "slack" ? { error: "invalid_arguments" } : { status: 400, code: 200000 };
    world[name].disturb((call) => (JSON.stringify(call.args).includes("banned") ? refusal : undefined));
    expect(await world.ask(world[name].dm("Hi"))).toEqual([expect.stringContaining("not allowed to be posted")]);
    expect(await world.statuses()).toEqual(["failed"]);
  });

  test("a reply that someone deletes in mid-stream is posted again", async ({ start }) => {
    const world = await start();
    const { script, go } = pausing(words(40));
    world.model.script = script;
    const sent = world[name].dm("Hi");
    await world.send(sent);
    await until(() => world.texts(sent).length);
    const { id, channel } = world[name].botMessages(sent)[0];
    await world.instance.bot.platforms.get(name).adapter.remove({ channel }, { id });
    go();
    await world.idle();
    expect(world.texts(sent)).toEqual([words(40)]);
  });

  test("shows a typing sign while the model thinks, and none afterwards", async ({ start }) => {
    const world = await start();
    const { script, go } = pausing("Ready.", 0);
    world.model.script = script;
    const mention = world[name].mention("Hi");
    await world.send(mention);
    await until(() => world[name].isTyping(mention));
    go();
    await world.idle();
    expect(world[name].isTyping(mention)).toBe(false);
  });

  test("a handler's card is shown as one, or as text if it is refused", async ({ start }) => {
    const card = Card({ title: "Deploy", children: [CardText("Finished <!channel>")] });
    const world = await start({ channels: { handlers: { onMention: (thread) => thread.post(card) } } });
    const first = world[name].mention("Hi");
    await world.ask(first);
    const [{ raw, pinged }] = world[name].botMessages(first);
    expect(JSON.stringify(raw.blocks ?? raw.embeds)).toMatch(/Deploy.*Finished/);
    expect(pinged).toBe(false);

    const refusal = name === "slack" ? { error: "invalid_blocks" } : { status: 400, code: 50035 };
    world[name].disturb(({ args }) => (args.blocks || args.embeds ? refusal : undefined));
    expect(await world.ask(world[name].mention("Hi"))).toEqual([expect.stringContaining("Deploy\nFinished")]);
  });
});
