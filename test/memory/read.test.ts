import { describe, expect } from "vitest";
import { PLATFORMS, test } from "../support/world.ts";
import { callTool, callTools } from "./tool-calls.ts";

const REFUSAL = "That cannot be read from this conversation.";
const OTHER = { slack: "C0OTHER", discord: "900000000000000001" };
const ELSEWHERE = { slack: "T0ELSEWHERE", discord: "900000000000000002" };

const read = (world, sent, what, cursor?) => callTool(world, sent, "read_conversation", { what, cursor });
const textOf = (result) => result.messages?.map(({ text }) => text).join("\n") ?? result;

describe.for(PLATFORMS)("on %s", (name) => {
  async function open(start, options = {}) {
    const world = await start(options);
    return [world, world[name]];
  }

  test("reads a whole thread that people started, beyond what the prompt holds", async ({ start }) => {
    const [world, platform] = await open(start);
    const root = platform.say("line0.");
    for (let index = 1; index < 130; index++) platform.reply(root, `line${index}. ${"x".repeat(400)}`);
    platform.say("beside the thread");
    let text = "";
    let cursor: string | undefined;
    do {
      const result = await read(world, platform.reply(root, "summarise", { mention: true }), "thread", cursor);
      text += textOf(result);
      cursor = result.cursor;
    } while (cursor);
    expect(text.match(/line\d+\./g)).toEqual(Array.from({ length: 130 }, (_, index) => `line${index}.`));
    expect(text).not.toContain("beside the thread");
  });

  test("reads the channel from a mention, a command and a thread, and follows its links", async ({ start }) => {
    const [world, platform] = await open(start);
    const root = platform.say("the outage began");
    platform.reply(root, "it was DNS");
    const asks = [
      () => platform.mention("what is new?"),
      () => platform.command("what is new?"),
      () => platform.reply(platform.say("another topic"), "what is new?", { mention: true }),
    ];
    for (const ask of asks) {
      const channel = await read(world, ask(), "channel");
      expect(textOf(channel)).toContain("the outage began");
      const { link } = channel.messages.find(({ text }) => text === "the outage began");
      expect(textOf(await read(world, ask(), link))).toBe("the outage began\nit was DNS");
    }
  });

  test("a thread that people started can search its channel", async ({ start }) => {
    const [world, platform] = await open(start);
    await world.ask(platform.mention("it was DNS"));
    const sent = platform.reply(platform.say("another topic"), "what was it?", { mention: true });
    expect((await callTool(world, sent, "search_history", { query: "DNS" })).total).toBe(1);
  });

  test("takes a link as it was pasted", async ({ start }) => {
    const [world, platform] = await open(start);
    const root = platform.say("root");
    const link = platform.linkTo(platform.reply(root, "reply"));
    const forms = [link, ` <${link}> `, `<${link.replace("&", "&amp;")}|this one>`];
    const calls = forms.map((what) => ["read_conversation", { what }]);
    const results = await callTools(world, platform.mention("read it"), calls);
    expect(results.map(textOf)).toEqual(forms.map(() => "root\nreply"));
  });

  test("reads a DM from itself and from nowhere else", async ({ start }) => {
    const [world, platform] = await open(start, { adapter: { sharedChannels: [OTHER[name]] } });
    const link = platform.linkTo(platform.dm("between us"));
    for (const what of ["thread", "channel", link])
      expect(textOf(await read(world, platform.dm("read"), what))).toContain("between us");
    expect(await read(world, platform.mention("read"), link)).toBe(REFUSAL);
    const user = name === "slack" ? "U0OTHER" : "900000000000000003";
    expect(await read(world, platform.dm("read", { user }), link)).toBe(REFUSAL);
  });

  test("refuses in the same words what is elsewhere, missing or no link", async ({ start }) => {
    const [world, platform] = await open(start);
    const link = platform.linkTo(platform.say("secret", { channel: OTHER[name] }));
    const own = platform.linkTo(platform.say("open"));
    const wanted = [
      link,
      link.replace(OTHER[name], `${OTHER[name]}9`),
      platform.linkTo(platform.say("secret", { channel: `${OTHER[name].slice(0, -1)}7`, workspace: ELSEWHERE[name] })),
      own.replace(new URL(own).host, "chat.invalid"),
      OTHER[name],
      "",
    ];
    const calls = wanted.map((what) => ["read_conversation", { what }]);
    expect(await callTools(world, platform.mention("read"), calls)).toEqual(wanted.map(() => REFUSAL));
  });

  test("reads a shared channel, but only in its workspace", async ({ start }) => {
    const [world, platform] = await open(start, { adapter: { sharedChannels: [OTHER[name]] } });
    const link = platform.linkTo(platform.say("for everyone", { channel: OTHER[name] }));
    expect(textOf(await read(world, platform.mention("read"), link))).toBe("for everyone");
    const abroad = { channel: `${OTHER[name].slice(0, -1)}7`, workspace: ELSEWHERE[name] };
    expect(await read(world, platform.mention("read", abroad), link)).toBe(REFUSAL);
  });

  test("gives neither what a handler kept from the agent, nor what `new` left behind", async ({ start }) => {
    const screen = async (thread, message, next) => {
      if (!message.text.includes("hold"))
        await next(thread, { ...message, text: message.text.replace(/pin \d+/, "pin ****") });
    };
    const [world, platform] = await open(start, {
      channels: { handlers: { onMention: screen, onSubscribedMessage: screen } },
    });
    const root = platform.say("old root");
    platform.reply(root, "old aside");
    const ask = (text = "read") => platform.reply(root, text, { mention: true });
    world.model.script = { text: "old answer" };
    await world.ask(ask("my pin 1234"));
    await world.send(platform.reply(root, "hold this"));
    await world.idle();
    for (const what of ["thread", "channel"]) {
      const result = JSON.stringify(await read(world, ask("read, pin 5678"), what));
      for (const words of ["old root", "old aside", "old answer", "my pin ****", "Withheld"])
        expect(result).toContain(words);
      expect(result).not.toMatch(/pin \d|hold this/);
    }

    await world.ask(ask("new"));
    platform.reply(root, "fresh words");
    for (const [sent, what] of [
      [ask, "thread"],
      [ask, "channel"],
      [() => platform.mention("read"), platform.linkTo(root)],
    ]) {
      const result = JSON.stringify(await read(world, sent(), what));
      expect(result).toContain("fresh words");
      expect(result).not.toMatch(/old |pin |hold/);
    }
  });

  test("a mention does not fetch again what `new` left behind", async ({ start }) => {
    const [world, platform] = await open(start, { channels: { handlers: { onSubscribedMessage: false } } });
    const root = platform.say("old root");
    await world.ask(platform.reply(root, "old question", { mention: true }));
    await world.ask(platform.reply(root, "new", { mention: true }));
    platform.reply(root, "fresh words");
    await world.ask(platform.reply(root, "and now?", { mention: true }));
    expect(world.lastPrompt()).toContain("fresh words");
    expect(world.lastPrompt()).not.toMatch(/old (root|question)/);
  });

  test("the turn goes on when the platform refuses or fails", async ({ start }) => {
    const [world, platform] = await open(start);
    const isListing = (call) => /conversations.history|^GET .*messages$/.test(call.name);
    const refused = name === "slack" ? { error: "not_in_channel" } : { status: 403, code: 50001 };
    platform.disturb((call) => (isListing(call) ? refused : undefined));
    expect(await read(world, platform.mention("read"), "channel")).toBe(REFUSAL);
    platform.disturb((call) => (isListing(call) ? { status: 500 } : undefined));
    const sent = platform.mention("read");
    expect(await read(world, sent, "channel")).not.toBe(REFUSAL);
    expect(world.texts(sent).at(-1)).toContain("Done.");
  });
});

test("`new` holds in a DM, and for the answers to commands", async ({ start }) => {
  const world = await start();
  for (const platform of [world.slack, world.discord]) {
    for (const write of [platform.dm, platform.command]) {
      world.model.script = { text: "old answer" };
      await world.ask(write("old question"));
      await world.ask(write("new"));
      const result = await read(world, write("read"), "channel");
      expect(result.messages).toBeDefined();
      expect(JSON.stringify(result)).not.toContain("old ");
    }
  }
});

test("a private thread on Discord is read from itself alone", async ({ start }) => {
  const shared = OTHER.discord;
  const world = await start({ adapter: { sharedChannels: [shared] } });
  const { discord } = world;
  const secret = discord.privateThread("secret", { channel: shared });
  const link = discord.linkTo(secret);
  const outside = [
    discord.mention("read", { channel: shared }),
    discord.mention("read"),
    discord.privateThread("read", { channel: shared, mention: true }),
  ];
  for (const sent of outside) expect(await read(world, sent, link)).toBe(REFUSAL);
  for (const what of ["thread", link])
    expect(textOf(await read(world, discord.reply(secret, "read", { mention: true }), what))).toContain("secret");
});

test("guests and channels shared with outsiders cannot read Slack's shared channels", async ({ start }) => {
  const world = await start({
    env: { ALLOW_EXTERNAL: "true" },
    adapter: { sharedChannels: [OTHER.slack] },
  });
  const { slack } = world;
  const link = slack.linkTo(slack.say("for members", { channel: OTHER.slack }));
  slack.declareOutsider("U0OUT");
  for (const options of [{ user: "U0GUEST", guest: true }, { user: "U0OUT" }, { channel: "C0EXT", external: true }])
    expect(await read(world, slack.mention("read", options), link)).toBe(REFUSAL);
});
