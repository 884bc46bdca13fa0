import { describe, expect } from "vitest";
import { WHY } from "../../lib/reply/notices.ts";
import { asksQuestion, isAcknowledgement, isCourtesy } from "../../lib/turn/decide/small-talk.ts";
import { turnsOf } from "../policy/support.ts";
import { calls, recorded, STRANGER } from "../support/tools.ts";
import { FAST_WRITER, PLATFORMS, test, until, words } from "../support/world.ts";

const CHANNEL = { slack: "C0HELP", discord: "1200000000000000057" };
const NOTHING = { text: "[no reply]", chunkChars: 2, chunkMs: 2 };
const WRITES = /^(chat\.|assistant\.|reactions\.|files\.|agents\.|POST|PUT|PATCH|DELETE)/;

describe.concurrent.each(PLATFORMS)("%s", (name) => {
  const channel = CHANNEL[name];
  const other = { user: STRANGER[name] };

  async function open(start, { adapter, ...options } = {}) {
    const world = await start({ env: FAST_WRITER, adapter: { autoRespond: [channel], ...adapter }, ...options });
    const platform = world[name];
    /** The model takes these steps. Returns what came of the message. */
    async function send(sent, ...steps) {
      const [asked, shown, called] = [world.model.calls.length, world.texts(sent).length, platform.calls.length];
      world.model.script = (_, index) => {
        const step = steps[index - asked] ?? "Unexpected.";
        return typeof step === "string" ? { text: step } : step;
      };
      return {
        texts: (await world.ask(sent)).slice(shown),
        calls: world.model.calls.length - asked,
        writes: platform.calls.slice(called).flatMap((call) => (WRITES.test(call.name) ? call.name : [])),
        ...(await turnsOf(world)).at(-1),
      };
    }
    /** A thread that begins with a mention. */
    async function thread(...steps) {
      const root = platform.mention("Opening");
      await send(root, ...steps);
      return (text, as = {}, ...next) => send(platform.reply(root, text, as), ...next);
    }
    return { world, platform, send, thread };
  }

  const silent = (calls, reason = WHY.silent) => ({ texts: [], writes: [], status: "skipped", calls, reason });

  test("a post to which the agent has nothing to say shows nothing, and is not tried again", async ({ start }) => {
    const [look, refund] = [recorded({ metadata: { readOnly: true } }), recorded()];
    const agent = { tools: { look: look.tool, refund: refund.tool } };
    const { world, platform, send } = await open(start, {
      agent,
      channels: { chatOptions: { fallbackStreamingPlaceholderText: "Thinking" } },
    });
    const post = (...steps) => send(platform.say("Lunch at noon", { channel }), ...steps);

    for (const step of [NOTHING, "", { ...NOTHING, text: `${words(60)}\n\n**[No reply]**`, chunkChars: 40 }])
      expect(await post(step)).toEqual(silent(1));
    expect(world.lastPrompt()).toContain("does not address you");
    const looking = { ...calls("look", { order: "A" }), text: "Let me look." };
    expect(await post(looking, NOTHING)).toEqual(silent(2));

    const answered = await post(looking, "It is at one.");
    expect(answered.texts.join("\n")).toMatch(/Let me look[\s\S]*It is at one\./);
    expect(answered.writes).not.toEqual([]);
    expect((await post(calls("refund", { order: "A" }), NOTHING)).texts.join()).toContain("refund has already run");
  });

  test("whoever addresses the bot gets words, whatever the model does", async ({ start }) => {
    const { platform, send } = await open(start, { agent: { askUser: true } });
    const owed = { texts: ["I have nothing to say to that."], status: "answered" };
    for (const sent of [platform.dm("ok"), platform.mention("ok", { channel })])
      expect(await send(sent, NOTHING)).toMatchObject(owed);
    expect(JSON.stringify(platform.calls)).not.toContain("[no");

    const passedOver = platform.say("Is it down", { channel });
    await send(passedOver, NOTHING);
    const edit = platform.edit(passedOver, "Is it down", { mention: true });
    expect((await send(edit, "It is up.")).texts).toEqual(["It is up."]);
    const answered = platform.say("Is it slow", { channel });
    await send(answered, "No.");
    expect((await send(platform.edit(answered, "Is it slow", { mention: true }))).calls).toBe(0);

    const unclear = platform.say("It broke", { channel });
    await send(unclear, calls("ask_user", { question: "What did?" }));
    expect(await send(platform.reply(unclear, "ok"), NOTHING)).toMatchObject(owed);
  });

  test("a mention that joins an overheard post's run is owed an answer", async ({ start }) => {
    const look = recorded({ metadata: { readOnly: true } }, () => gate.promise);
    const gate = Promise.withResolvers();
    const { world, platform } = await open(start, { agent: { tools: { look: look.tool } } });
    world.model.script = (_, index) => (index ? NOTHING : calls("look", { order: "A" }));
    const post = platform.say("It broke", { channel });
    await world.send(post);
    await until(() => look.runs.length);
    await world.send(platform.reply(post, "Any idea?", { mention: true }));
    gate.resolve("Nothing found");
    await world.idle();
    expect(world.texts(post).join()).toContain("I have nothing to say to that.");
  });

  test("acknowledgements among people cost no call, and three silences end the listening", async ({ start }) => {
    const { world, thread } = await open(start);
    const [write, elsewhere] = [await thread("Hello."), await thread("Hello.")];
    expect((await write("thanks", {}, "Welcome.")).texts).toEqual(["Welcome."]);
    for (const as of [other, {}]) expect(await write("OK, thanks! 👍", as)).toEqual(silent(0, WHY.acknowledgement));

    await write("Lunch?", other, NOTHING);
    await write("What is the port?", other, "8080.");
    for (let line = 0; line < 3; line++) expect(await write("Pizza then", other, NOTHING)).toEqual(silent(1));
    expect(await write("Or noodles")).toEqual(silent(0, WHY.leftAlone(3)));
    expect((await elsewhere("And here?", other, "Yes.")).texts).toEqual(["Yes."]);

    await write("Pick one", { mention: true }, "Noodles.");
    expect(world.lastPrompt()).toContain("Or noodles");
    expect((await write("Why", other, "Quicker.")).texts).toEqual(["Quicker."]);
  });

  test("a reply to the bot's own question is answered, even a bare ok among people", async ({ start }) => {
    const { world, thread } = await open(start);
    const write = await thread("Hello.");
    await write("It hangs", other, "Shall I restart it?\n\nIt takes a minute.");
    expect((await write("ok", other, "Restarted. Let me know if you want the log.")).calls).toBe(1);
    expect(world.lastPrompt()).not.toContain("[no reply]");
    expect((await write("yes", other, "Here. Shall I close this?")).calls).toBe(1);
    for (let line = 0; line < 3; line++) await write("Meanwhile, lunch", {}, NOTHING);
    expect((await write("ok", other, "Closed.")).texts).toEqual(["Closed."]);
  });

  test("after a hand-off the bot is quiet in that thread until it is mentioned", async ({ start }) => {
    const { platform, send, thread } = await open(start, { adapter: { handOff: other } });
    const handOff = calls("hand_off", { reason: "Needs a person" });
    const write = await thread(handOff, "Someone will come.");
    for (const as of [{}, other]) expect(await write("Anyone?", as)).toEqual(silent(0, WHY.handedOff));
    expect((await write("Still there?", { mention: true }, "Yes.")).texts).toEqual(["Yes."]);
    expect((await write("Then go on", {}, "Going.")).texts).toEqual(["Going."]);

    const asking = await thread(handOff, "Someone will come. Which order is it?");
    expect((await asking("A1", {}, "Noted.")).texts).toEqual(["Noted."]);
    expect(await asking("Anyone?")).toEqual(silent(0, WHY.handedOff));

    const post = platform.say("I want a person", { channel });
    expect(await send(post, handOff, NOTHING)).toMatchObject({
      texts: [expect.stringContaining("Needs")],
      status: "answered",
    });
    await send(platform.dm("A person, please"), handOff, "Someone will come.");
    expect((await send(platform.dm("Anyone?"), "Soon.")).texts).toEqual(["Soon."]);
  });

  test('with threadReplies: "all" the bot is never quiet', async ({ start }) => {
    const options = { adapter: { handOff: other }, channels: { threadReplies: "all" } };
    const { world, platform, send, thread } = await open(start, options);
    const write = await thread(calls("hand_off", { reason: "Needs a person" }), "Someone will come.");
    expect((await write("ok", other, "Fine.")).texts).toEqual(["Fine."]);
    expect((await send(platform.say("ok", { channel }), "Fine.")).texts).toEqual(["Fine."]);
    expect(world.lastPrompt()).not.toContain("[no reply]");
  });

  test("a handler tells an overheard post from a mention, and the operator learns that it let one be", async ({
    start,
  }) => {
    const seen = [];
    async function onMention(thread, message, byDefault) {
      seen.push([message.isMention, message.isOverheard]);
      if (!message.isOverheard) await byDefault(thread, message);
    }
    const { platform, send } = await open(start, { channels: { handlers: { onMention } } });
    expect(await send(platform.say("Hello", { channel }))).toEqual(silent(0, WHY.handled));
    expect((await send(platform.mention("Hello", { channel }), "Hi.")).texts).toEqual(["Hi."]);
    expect(seen).toEqual([
      [false, true],
      [true, false],
    ]);
  });
});

test("on Discord, a reply to the bot's message is answered without its ping", async ({ start }) => {
  const world = await start();
  const { discord } = world;
  const root = discord.mention("Opening");
  await world.ask(root);
  const [{ id }] = discord.botMessages(root);
  const referenced_message = {
    id,
    channel_id: root.id,
    content: "Hello",
    author: { id: discord.botUserId, username: "bot", bot: true },
  };
  const reply = discord.reply(root, "ok", { user: STRANGER.discord, extra: { type: 19, referenced_message } });
  expect(await world.ask(reply)).toHaveLength(2);
});

const said = (text, more) => isAcknowledgement({ text, author: {}, attachments: [], quotes: [], ...more });

test("an acknowledgement is only that", () => {
  const plain = [
    "ok",
    "Okkk",
    "Thank you so much!",
    "+1",
    ":+1::skin-tone-2:",
    "👍🏽",
    "thanks <@U1>",
    "<:ty:12>",
    "D’accord",
    "谢谢",
  ];
  expect(plain.filter((text) => !said(text))).toEqual([]);
  const more = [
    "ok?",
    "❓",
    ":question:",
    "ok restart it",
    "no",
    "not ok",
    "2",
    "",
    "okta",
    "10:30:15",
    "!!!",
    "<@U1>",
  ];
  expect(more.filter((text) => said(text))).toEqual([]);
  const carried = [{ attachments: [{}] }, { quotes: [{ kind: "forward" }] }, { author: { isBot: true } }];
  expect(carried.filter((fields) => said("OK", fields))).toEqual([]);
});

test("a courtesy is nothing that could correct a run", () => {
  const passes = (text) => isCourtesy({ text, author: {}, attachments: [], quotes: [] });
  expect(["ok", "Thanks so much! 🙏", "👍🏽", ":+1::skin-tone-2:"].filter((text) => !passes(text))).toEqual([]);
  expect(["🛑", "ok ❌", ":no_entry:", "all", "oh", "yes", "ok <@U1>", "ok stop", "no thanks"].filter(passes)).toEqual(
    [],
  );
});

test("a question mark in a link or in code asks nothing", () => {
  const answers = ["See https://a.example/?q=1", "Use `a ? b : c`.", "**Which?**\n- a\n- b", "重启吗？"];
  expect(answers.map(asksQuestion)).toEqual([false, false, true, true]);
});
