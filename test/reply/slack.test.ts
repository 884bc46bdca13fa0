import { describe, expect } from "vitest";
import { pausing, test, until, words } from "../support/world.ts";

const writes = (world) => world.slack.calls.map((call) => call.name).filter((name) => name.startsWith("chat."));

describe.concurrent("Slack", () => {
  test("streams natively in a thread", async ({ start }) => {
    const world = await start({ adapter: { streaming: { updateIntervalMs: 1 } } });
    world.model.script = { text: words(20), chunkMs: 20 };
    await world.ask(world.slack.mention("Hi"));
    expect([...new Set(writes(world))]).toEqual(["chat.startStream", "chat.appendStream", "chat.stopStream"]);
  });

  test.for([{ error: "channel_type_not_supported" }, { retryAfterMs: 60_000 }])(
    "falls back to edits when a stream gets %o",
    async (fault, { start }) => {
      const world = await start();
      world.model.script = { text: words(20), chunkMs: 20 };
      world.slack.disturb((call) => (call.name === "chat.startStream" ? fault : undefined));
      expect(await world.ask(world.slack.mention("Hi"))).toEqual([words(20)]);
      expect([...new Set(writes(world))]).toEqual(["chat.startStream", "chat.postMessage", "chat.update"]);
    },
  );

  test("finishes a stream that expired", async ({ start }) => {
    const world = await start();
    const { script, go } = pausing(words(40));
    world.model.script = script;
    const mention = world.slack.mention("Hi");
    await world.send(mention);
    await until(() => world.texts(mention).length);
    world.slack.expireStreams();
    go();
    await world.idle();
    expect(world.texts(mention)).toEqual([words(40)]);
  });

  test("gets the last words out by an append while stops are rate limited", async ({ start }) => {
    const world = await start({ adapter: { streaming: { updateIntervalMs: 60_000 } } });
    world.model.script = { text: words(20), chunkMs: 20 };
    const stops = () => writes(world).filter((name) => name === "chat.stopStream").length;
    world.slack.disturb((call) =>
      call.name === "chat.stopStream" && stops() === 1 ? { retryAfterMs: 1000 } : undefined,
    );
    expect(await world.ask(world.slack.mention("Hi"))).toEqual([words(20)]);
    expect(writes(world)).toEqual(["chat.startStream", "chat.stopStream", "chat.appendStream", "chat.stopStream"]);
  });

  test("sends refused Markdown again as plain text, in smaller pages", async ({ start }) => {
    const world = await start();
    const text = `${words(10)}\n\n| a | b |\n| - | - |\n| ${words(900, "cell")} | |`;
    world.model.script = { text, chunkChars: 50, chunkMs: 1 };
    world.slack.disturb(({ args }) =>
      JSON.stringify([args.markdown_text, args.chunks, args.blocks?.[0]?.text]).includes("|")
        ? { error: "invalid_blocks" }
        : undefined,
    );
    const pages = await world.ask(world.slack.mention("Hi"));
    expect(pages.length).toBeGreaterThan(1);
    expect(pages.join(" ").split(/\s+/)).toEqual(text.split(/\s+/));
  });

  test("textFormat: plain is sent as written, but a native stream stays Markdown", async ({ start }) => {
    const world = await start({ adapter: { textFormat: "plain" } });
    world.model.script = { text: "**Bold** and a < b, at some length", chunkMs: 10 };
    const [dm, mention] = [world.slack.dm("Hi"), world.slack.mention("Hi")];
    await world.ask(dm);
    await world.ask(mention);
    expect(world.slack.botMessages(dm)).toMatchObject([{ text: "**Bold** and a &lt; b, at some length" }]);
    expect(world.slack.botMessages(mention)).toMatchObject([{ format: "markdown" }]);
  });

  test("answers a command through its response URL where the bot is not a member", async ({ start }) => {
    const world = await start();
    world.model.script = { text: words(20), chunkMs: 10 };
    world.slack.disturb((call) => (call.name.startsWith("chat.") ? { error: "not_in_channel" } : undefined));
    expect(await world.ask(world.slack.command("Hi"))).toEqual([words(20)]);
  });

  test("where edits are refused, the answer still stands alone", async ({ start }) => {
    const world = await start({ adapter: { streaming: { updateIntervalMs: 1 } } });
    world.model.script = { text: words(40), chunkMs: 10 };
    world.slack.disturb((call) => (call.name === "chat.update" ? { error: "edit_window_closed" } : undefined));
    expect(await world.ask(world.slack.dm("Hi"))).toEqual([words(40)]);
  });

  test("slows updates when several replies are live in the workspace", async ({ start }) => {
    const world = await start({ adapter: { streaming: { updateIntervalMs: 1 } } });
    world.model.script = { text: words(60), firstChunkMs: 300, chunkMs: 20 };
    for (let index = 0; index < 12; index++) await world.send(world.slack.mention("Hi"));
    await world.idle();
    const last = world.slack.messages().findLast((message) => message.fromBot);
    expect(last.versions).toEqual([expect.any(String), words(60)]);
  });
});
