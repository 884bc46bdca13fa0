import { tool } from "ai";
import { sql } from "drizzle-orm";
import { describe, expect } from "vitest";
import * as z from "zod";
import { sleep } from "../../lib/support/time.ts";
import { admin, adminRequest } from "../schedules/support.ts";
import { callAgain, openCards, recorded, STRANGER } from "../support/tools.ts";
import { PLATFORMS, pausing, test, until } from "../support/world.ts";
import { age, calling, complete, erase, placesOf, startEverywhere, traces, unique } from "./support.ts";

const inputSchema = z.object({ order: z.string() });
const report = tool({
  inputSchema,
  async execute({ order }, { context }) {
    await context.attach({ name: `${order}.txt`, mimeType: "text/plain", data: `about ${order}` });
    return `reported ${order}`;
  },
});

describe.for(PLATFORMS)("on %s", (name) => {
  async function open(start, { tools, ...options } = {}) {
    const refund = recorded({}, ({ order }) => `refunded ${order}`);
    const toolRules = { refund: { needsApproval: true }, schedule: { needsApproval: false } };
    const agent = { tools: { report, refund: refund.tool, ...tools }, toolRules };
    const world = await startEverywhere(start, { agent, ...options });
    const platform = world[name];
    const { script } = world.model;
    const usual = (call) => callAgain(call.body.messages) ?? script(call);
    /** The model makes these calls, whatever it is asked. */
    async function askWith(sent, ...calls) {
      const toolCalls = calls.map(([name, input]) => ({ name, input }));
      const first = world.model.calls.length;
      world.model.script = (call, index) => (index === first ? { toolCalls } : usual(call));
      await world.ask(sent);
      return sent;
    }
    const own = (table) =>
      world.rows(sql`select * from threadline.${sql.identifier(table)} t where strpos(t::text, ${world.id}) > 0`);
    return { world, platform, refund, askWith, own, secret: unique("secret1") };
  }

  test.for(["remove", "edit"])("after a message's %s, its secret is in no table and no key", async (how, { start }) => {
    const { world, platform, refund, askWith, own, secret } = await open(start, {
      channels: { chatOptions: { messageHistory: { maxMessages: 10 } } },
    });
    const kept = unique("kept1");
    const root = platform.mention(`hello ${kept}`);
    await askWith(root, ["remember", { fact: kept }], ["report", { order: kept }]);
    const reply = (text) => platform.reply(root, text, { mention: true });
    const uses = (tag) => [
      ["remember", { fact: `${tag} ${secret}` }],
      ["report", { order: secret }],
      ["schedule", { action: "task", when: "0 9 * * *", timeZone: "UTC", text: `${tag} ${secret}` }],
    ];
    const said = await askWith(reply(`The key is "${secret}".`), ...uses("own"), ["refund", { order: secret }]);
    await askWith(reply("Use it again"), ...uses("later"), ["refund", { order: secret }]);
    await askWith(reply("Read this"), ["read_conversation", {}]);
    await askWith(reply("Something else"), ["refund", { order: kept }]);
    const elsewhere = await askWith(
      platform.mention("Find it"),
      ["search_history", { query: "key is" }],
      ["refund", { order: kept }],
    );
    for (const text of ["more", "and more"]) await world.ask(reply(text));
    await until(async () => (await placesOf(world, secret)).includes("conversations"));
    expect(await placesOf(world, secret)).toEqual(
      expect.arrayContaining([
        ...["artifacts", "facts", "messages", "requests", "runs", "schedules", "search_entries", "tool_calls", "turns"],
      ]),
    );
    const cards = openCards(platform, root);
    const clicks = cards.map((card) => platform.click(card, "Approve", { manager: true }));

    await world.ask(platform[how](said, "The key is gone.", { mention: true }));
    expect(await traces(world, secret)).toEqual({});
    const person = `${name}:${(await own("requests"))[0].requester}`;
    const exported = await world.post(adminRequest("http://bot", "GET", `/people/${person}/export?format=json`));
    expect(await exported.text()).not.toContain(secret);

    // The requests that held it are withdrawn. The others, and all that did not hold it, go on as before.
    expect(world.texts(root).filter((text) => text.includes("Withdrawn."))).toHaveLength(2);
    expect(openCards(platform, root)).toHaveLength(1);
    for (const click of clicks) await world.ask(click);
    await world.ask(platform.click(openCards(platform, elsewhere)[0], "Approve", { manager: true }));
    expect(refund.runs.map(({ order }) => order)).toEqual([kept, kept]);
    expect(await placesOf(world, kept)).toEqual(expect.arrayContaining(["artifacts", "facts", "tool_calls"]));
    expect((await world.ask(reply("schedules"))).at(-1)).toContain("was deleted or changed");
    expect(await traces(world, secret)).toEqual({});
  });

  test("its run loses even what it put in other words, and keeps who, what, when and how it ended", async ({
    start,
  }) => {
    const { world, platform, askWith, own, secret } = await open(start);
    const files = [{ name: "a.txt", mimeType: "text/plain", data: unique("inside") }];
    const said = await askWith(
      platform.mention("pay it", { files }),
      ["refund", { order: secret }],
      ["remember", { fact: secret }],
    );
    await world.ask(platform.click(openCards(platform, said)[0], "Approve", { manager: true }));
    const facts = async () => ({
      requests: (await own("requests")).map(({ input, ...rest }) => rest),
      turns: (await own("turns")).map(({ trace, prompt, is_forgotten, ...rest }) => rest).sort((a, b) => a.id - b.id),
      tools: (await own("tool_calls")).map(({ detail }) => detail.toolName).sort(),
    });
    const before = await facts();
    expect(before.requests).toMatchObject([{ status: "approved", tool_name: "refund" }]);

    await world.ask(platform.remove(said));
    expect(await traces(world, secret, files[0].data)).toEqual({});
    expect(await facts()).toEqual(before);
    expect(await admin(world, "GET", `/why?q=${before.turns[0].reference}`)).toMatchObject({ outcome: "answered" });
  });

  test("what a later turn read on in its long file goes too", async ({ start }) => {
    const { world, platform, askWith, secret } = await open(start);
    const data = `${"a line of no interest\n".repeat(8000)}last ${secret}`;
    const root = platform.mention("hello");
    await world.ask(root);
    const said = platform.reply(root, "see", { files: [{ name: "long.txt", mimeType: "text/plain", data }] });
    await world.ask(said);
    const search = ["read_attachment", { id: "long.txt", search: "last" }];
    await askWith(platform.reply(root, "And its end?"), search, ["refund", { order: "A" }]);
    expect(await placesOf(world, secret)).toEqual(expect.arrayContaining(["runs", "tool_calls"]));
    await world.ask(platform.remove(said));
    expect(await traces(world, secret)).toEqual({});
  });

  test("a turn that is answering it stops, and a tool that reports late stores nothing", async ({ start }) => {
    const [release, done] = [Promise.withResolvers(), Promise.withResolvers()];
    const slow = recorded({}, async ({ order }, context) => {
      await release.promise;
      await context.attach({ name: "late.txt", mimeType: "text/plain", data: order }).finally(done.resolve);
      return order;
    });
    const { world, platform, secret } = await open(start, { tools: { slow: slow.tool } });
    const said = platform.mention(calling(["slow", { order: secret }]));
    await world.send(said);
    await until(() => slow.runs.length);
    expect(await placesOf(world, secret)).toContain("checkpoint_parts");
    await world.ask(platform.remove(said));
    release.resolve();
    await done.promise;
    expect(await traces(world, secret)).toEqual({});
    expect(world.texts(said).at(-1)).toMatch(/Stopped.*not known whether slow/s);
  });

  test("the checkpoint of a turn whose process has died loses it at once", async ({ start }) => {
    const slow = recorded({}, () => new Promise(() => {}));
    const { world, platform, secret } = await open(start, { tools: { slow: slow.tool } });
    const said = platform.mention(calling(["slow", { order: secret }]));
    await world.send(said);
    await until(() => slow.runs.length);
    await world.instance.kill();
    await world.start();
    await world.send(platform.remove(said));
    const { checkpoint_parts = [], ...others } = await traces(world, secret);
    expect([others, checkpoint_parts.filter((row) => !row.includes("delivery.posts"))]).toEqual([{}, []]);
  });

  test("another turn that has read it goes on, and does not store it again", async ({ start }) => {
    const { world, platform, secret } = await open(start);
    const said = platform.dm(`my key is ${secret}`);
    await world.ask(said);
    const { script, go } = pausing(`In several chunks, and at some length: it is ${secret}`);
    world.model.script = script;
    await world.send(platform.dm("What is it?"));
    await until(() => world.model.calls.length === 2);
    await world.send(platform.remove(said));
    go();
    await world.idle();
    expect(world.texts(said).at(-1)).toContain(secret);
    expect(await traces(world, secret)).toEqual({});
  });

  test("what a handler made of it is not stored after its deletion", async ({ start }) => {
    const onDirectMessage = (thread, message, byDefault) => byDefault(thread, { ...message, text: `${message.text}!` });
    const { world, platform, secret } = await open(start, { channels: { handlers: { onDirectMessage } } });
    world.model.script = pausing("In several chunks, so that it can pause.").script;
    const said = platform.dm(secret);
    await world.send(said);
    await until(() => world.model.calls.length);
    await world.ask(platform.remove(said));
    expect(await traces(world, secret)).toEqual({});
  });

  test.for([
    ["remove", "after"],
    ["remove", "before"],
    ["edit", "after"],
  ])("a forward of chatter follows its %s, which comes %s it", async ([how, when], { start }) => {
    const { world, platform, askWith, secret } = await open(start);
    const text = `the key is ${secret}`;
    const { id, channel, ...said } = platform.say(text);
    const extra =
      name === "slack"
        ? { attachments: [{ is_share: true, ts: id, channel_id: channel, text }] }
        : {
            message_snapshots: [{ message: { content: text } }],
            message_reference: { type: 1, message_id: id, channel_id: channel, guild_id: platform.guildId },
          };
    const change = () => world.ask(platform[how]({ ...said, id, channel }, "the key is another"));
    if (when === "before") await change().then(() => world.ask(platform.mention("See this", { extra })));
    else {
      await askWith(platform.dm("See this", { extra }), ["report", { order: secret }]);
      expect(await placesOf(world, secret)).toEqual(expect.arrayContaining(["messages", "tool_calls"]));
      await change();
    }
    expect(await traces(world, secret, "key is another")).toEqual({});
  });

  test("a deletion that is delivered again does not withdraw what the next message asked for", async ({ start }) => {
    const { world, platform } = await open(start);
    const [first, second] = [pausing("First answer.", 0), pausing("Refunding.", 0)];
    const toolCalls = [{ name: "refund", input: { order: "A" } }];
    world.model.script = (_, index) => (index ? { ...second.script, toolCalls } : first.script);
    const root = platform.mention("Hello", { user: STRANGER[name] });
    await world.send(root);
    await until(() => platform.isTyping(root));
    const slip = platform.reply(root, "Oops", { mention: true });
    const deletion = platform.remove(slip);
    for (const sent of [slip, deletion, platform.reply(root, "Refund A", { mention: true })]) await world.send(sent);
    first.go();
    await until(() => world.model.calls.length === 2);
    await world.send(deletion, { retry: 1 });
    second.go();
    await world.idle();
    expect(openCards(platform, root)).toHaveLength(1);
  });

  test("mending a word leaves the request open and the answer whole", async ({ start }) => {
    const { world, platform, refund, askWith } = await open(start);
    const said = await askWith(platform.mention("plese refund the order A-1001"), ["refund", { order: "the A-1001" }]);
    await world.ask(platform.edit(said, "please refund order A-1001", { mention: true }));
    await world.ask(platform.click(openCards(platform, said)[0], "Approve", { manager: true }));
    expect(refund.runs.map(({ order }) => order)).toEqual(["the A-1001"]);
  });

  test("a word that another message still says stays in what others made of it", async ({ start }) => {
    const { world, platform, askWith, secret: ticket } = await open(start);
    const root = platform.mention(`about ${ticket}`);
    await world.ask(root);
    const said = platform.reply(root, `yes, ${ticket}`);
    await world.ask(said);
    await askWith(platform.reply(root, "refund it"), ["refund", { order: ticket }]);
    await world.ask(platform.remove(said));
    expect(await placesOf(world, ticket)).toContain("requests");
    expect(openCards(platform, root)).toHaveLength(1);
  });

  describe("a change that overtakes its message", () => {
    /** Its requests as they were when it was written. */
    async function heldUp(sent) {
      const requests = await sent.webhooks();
      return { ...sent, webhooks: async () => requests.map((request) => request.clone()) };
    }

    test.for([
      ["mention", "remove"],
      ["dm", "remove"],
      ["reply", "remove"],
      ["mention", "edit"],
      ["dm", "edit"],
      ["reply", "edit"],
    ])("holds for a %s: %s", async ([kind, how], { start }) => {
      const { world, platform, secret } = await open(start);
      const root = platform.mention("hello");
      await world.ask(root);
      const sent = kind === "reply" ? platform.reply(root, secret) : platform[kind](secret);
      const late = await heldUp(sent);
      const mention = kind === "mention";
      const older = await heldUp(platform.edit(sent, `${secret} again`, { mention }));
      // Edits are ordered by the millisecond.
      await sleep(3);
      await world.ask(platform[how](sent, "new words", { mention }));
      for (const event of [older, late, late]) await world.ask(event);
      expect(world.model.calls).toHaveLength(how === "edit" ? 2 : 1);
      if (how === "edit") expect(world.lastPrompt()).toContain("new words");
      expect(JSON.stringify(world.model.calls)).not.toContain(secret);
      expect(await traces(world, secret)).toEqual({});
    });

    test("keeps no words of chatter, and a mention that was taken out is not answered", async ({ start }) => {
      const { world, platform, secret } = await open(start);
      const sent = platform.mention(secret, { sentAt: Date.now() - 1000 });
      const late = await heldUp(sent);
      await world.ask(platform.edit(sent, `${secret}, among ourselves`));
      await world.ask(late);
      expect([world.model.calls, await traces(world, secret)]).toEqual([[], {}]);
    });

    test.for(["retention", "person", "workspace"])("is removed with its %s", async (how, { start }) => {
      const { world, platform, secret } = await open(start);
      const user = name === "slack" ? "U0LEAVER1" : "1300000000000000077";
      const root = platform.mention("hello");
      await world.ask(root);
      await world.ask(platform.edit(platform.reply(root, "old", { user }), secret));
      expect(await placesOf(world, secret)).toEqual(["early_events"]);
      if (how === "retention") await age(world, 3).then(() => complete(world, "POST", "/prune"));
      else if (how === "person") await erase(world, `${name}:${user}`);
      else await complete(world, "DELETE", `/workspaces/${name}:${platform.teamId ?? platform.guildId}/data`);
      expect(await traces(world, secret)).toEqual({});
    });

    test("holds for context and readings that the platform still gives as they were", async ({ start }) => {
      const { world, platform, askWith, secret } = await open(start);
      const root = platform.say("root");
      const [gone, lagging] = [platform.reply(root, "other"), platform.reply(root, secret)];
      const [request] = await platform.remove(gone).webhooks();
      const body = (await request.text()).replaceAll(gone.id, lagging.id);
      await world.post(name === "slack" ? await platform.sign(body) : new Request(request, { body }));
      await askWith(platform.reply(root, "hello", { mention: true }), ["read_conversation", {}]);
      expect(world.lastPrompt()).toContain(secret);
      expect(await traces(world, secret)).toEqual({});
    });

    test("a reply is answered when an edit of its mention has overtaken that too", async ({ start }) => {
      const { world, platform } = await open(start);
      const root = platform.mention("first");
      const late = await heldUp(root);
      await world.ask(platform.reply(root, "second"));
      await sleep(3);
      await world.ask(platform.edit(root, "first, edited", { mention: true }));
      for (const event of [late, late]) await world.ask(event);
      expect(world.texts(root)).toEqual([expect.stringContaining("first, edited"), expect.stringContaining("second")]);
    });

    test("and when a later mention has opened the thread before that edit", async ({ start }) => {
      const { world, platform } = await open(start);
      const root = platform.mention("first");
      const late = await heldUp(root);
      await world.ask(platform.reply(root, "second"));
      await world.ask(platform.reply(root, "third", { mention: true }));
      await sleep(3);
      await world.ask(platform.edit(root, "first, edited", { mention: true }));
      await world.ask(late);
      expect(world.texts(root).filter((text) => text.includes("You said: second"))).toHaveLength(1);
    });

    test("a reply that overtakes its mention is answered, however soon that is stored", async ({ start }) => {
      const { world, platform } = await open(start);
      const root = platform.mention("first");
      const late = await heldUp(root);
      await world.ask(platform.reply(root, "second"));
      await world.ask(late);
      expect(world.lastPrompt()).toContain("second");
    });
  });
});
