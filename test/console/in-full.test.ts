import { sql } from "drizzle-orm";
import { describe, expect } from "vitest";
import { age, calling, complete, erase, placesOf, startEverywhere, traces, unique } from "../data/support.ts";
import { png } from "../media/support.ts";
import { admin } from "../schedules/support.ts";
import { openCards, recorded, STRANGER } from "../support/tools.ts";
import { FAST_WRITER, pausing, test, until } from "../support/world.ts";
import { lookUp, references } from "./support.ts";

const inFull = async (world, index = -1) => admin(world, "GET", `/turns/${(await references(world)).at(index)}`);

const partText = (part) => part.text ?? "[file: chart.png]";
const asSent = ({ body }) =>
  body.messages.map(({ role, content }) => [role, Array.isArray(content) ? content.map(partText).join("\n") : content]);
const asShown = ({ prompt }) => [["system", prompt.instructions], ...prompt.messages.map((it) => [it.role, it.text])];
const isSummary = (call) => call.prompt.includes("Bring the summary");
const firstCalls = (world) =>
  world.model.calls.filter((it) => !isSummary(it) && it.body.messages.at(-1).role !== "tool");

describe.concurrent("a turn in full", () => {
  test("shows each prompt of a conversation as the model got it, and stores no message twice", async ({ start }) => {
    const world = await startEverywhere(start, {
      env: FAST_WRITER,
      agent: { tools: { look_up: lookUp().tool } },
      channels: { chatOptions: { messageHistory: { maxMessages: 10 } }, threadReplies: "all" },
    });
    const { slack, model } = world;
    const { script } = model;
    model.script = (call, index) => (isSummary(call) ? { text: `Summary ${index}` } : script(call, index));
    const root = slack.say("Before the bot came", { user: STRANGER.slack });
    const ask = (text, options) => world.ask(slack.reply(root, text, { mention: true, ...options }));
    await ask(calling(["look_up", { order: "A" }], ["remember", { fact: "Likes tea" }]));
    await ask("A note", {
      files: [{ name: "a.txt", mimeType: "text/plain", data: new TextEncoder().encode("Inside") }],
    });
    await ask("A chart", { files: [{ name: "chart.png", mimeType: "image/png", data: png(200) }] });
    await ask("And me </message>", { user: STRANGER.slack });
    for (let turn = 0; turn < 7; turn++) await ask(`Question ${turn} ${"padding ".repeat(200)}`);
    await until(() => model.calls.filter(isSummary).length > 1);

    const sent = firstCalls(world);
    for (const part of ["<earlier-message", "<result", "Likes tea", "Inside", "Summary", "older messages, which"])
      expect(
        sent.some(({ prompt }) => prompt.includes(part)),
        part,
      ).toBe(true);
    for (const [index, call] of sent.entries()) {
      const shown = await inFull(world, index);
      expect(asShown(shown), `turn ${index}`).toEqual(asSent(call));
      expect(shown.prompt.caveats).toEqual([]);
      expect(shown.prompt.tools.map(({ name }) => name)).toEqual(call.body.tools.map((it) => it.function.name));
    }
    const own = `${world.id}/%`;
    const [{ most }] = await world.rows(
      sql`select max(length(prompt::text)) as most from threadline.turns where conversation_id like ${own}`,
    );
    expect(most).toBeLessThan(500);
    const texts = await world.rows(sql`select id, text from threadline.prompt_texts where id like ${own}`);
    expect(JSON.stringify(texts)).not.toContain("padding");
    expect(texts.filter(({ id }) => id.includes("/setup/")).length).toBeLessThan(3);
  });

  test("gives each call's input, result and error, also where it waits or was made by a sub-agent", async ({
    start,
  }) => {
    const tools = { look_up: lookUp().tool, refund: recorded({ needsApproval: true }).tool };
    const world = await startEverywhere(start, {
      bot: { agents: { main: { tools, agents: ["clerk"] }, clerk: { tools } } },
    });
    await world.ask(world.slack.mention(calling(...["A", "broken", "long"].map((order) => ["look_up", { order }]))));
    const { calls, reference } = await inFull(world);
    expect(calls).toMatchObject([
      { toolName: "look_up", status: "done", input: '{"order": "A"}', result: "A has shipped", isCut: false },
      { toolName: "look_up", status: "error", input: '{"order": "broken"}', result: "The warehouse is down" },
      { status: "done", isCut: true },
    ]);
    expect((await admin(world, "GET", `/turns/${reference}/calls/${calls[2].id}`)).result).toHaveLength(5000);

    const { script } = world.model;
    const sent = world.slack.mention(calling(["ask_clerk", { task: "Find B" }], ["refund", { order: "B" }]));
    world.model.script = (call) =>
      call.prompt.includes('id="agent"') && call.body.messages.at(-1).role !== "tool"
        ? { toolCalls: [{ name: "look_up", input: { order: "B" } }] }
        : script(call);
    await world.ask(sent);
    const outline = async () => (await inFull(world)).calls.map((it) => [it.depth, it.toolName, it.status]);
    const before = [
      [0, "ask_clerk", "done"],
      [1, "look_up", "done"],
    ];
    expect(await outline()).toEqual([...before, [0, "refund", "waiting"]]);
    await world.ask(world.slack.click(openCards(world.slack, sent)[0], "Approve"));
    expect(await outline()).toEqual([...before, [0, "refund", "done"]]);
    expect((await inFull(world)).prompt.messages.at(-1).text).toContain("ask_clerk");
    expect((await admin(world, "GET", `/turns/${reference}/calls/${(await inFull(world)).calls[0].id}`)).status).toBe(
      404,
    );

    world.model.script = { status: 401 };
    await world.ask(world.slack.mention("This one fails"));
    expect(asShown(await inFull(world))).toEqual(asSent(world.model.calls.at(-1)));
    expect((await admin(world, "GET", "/turns/nothing%00")).status).toBe(404);
  });

  test("marks what the person wrote while it worked, which a replay is given too", async ({ start }) => {
    const world = await startEverywhere(start, { agent: { tools: { refund: recorded().tool } } });
    const { slack, model } = world;
    const { script, go } = pausing("One moment, I will see to that.", 1);
    model.script = (_, index) => (index ? {} : { ...script, toolCalls: [{ name: "refund", input: { order: "A" } }] });
    const sent = slack.mention("Refund A");
    await world.send(sent);
    await until(() => model.calls.length);
    await world.send(slack.reply(sent, "No, B", { mention: true }));
    go();
    await world.idle();
    const { reference, prompt, calls } = await inFull(world, 0);
    expect(prompt).toMatchObject({
      caveats: [],
      messages: [{}, { isLate: true, text: expect.stringContaining("No, B") }],
    });
    expect(calls).toMatchObject([{ toolName: "refund", status: "error" }]);
    await admin(world, "POST", `/turns/${reference}/replay`);
    expect([model.calls.length, world.lastPrompt()]).toEqual([3, expect.stringMatching(/Refund A[\s\S]*No, B/)]);
  });

  test("hides DMs, group DMs and private exchanges, and a channel's prompt holds nothing of them", async ({
    start,
  }) => {
    const secret = unique("secret");
    const world = await startEverywhere(start, {
      agent: { tools: { look_up: lookUp().tool } },
      channels: { resolveResourceId: () => "one-owner" },
    });
    const { slack, discord } = world;
    const text = calling(["look_up", { order: secret }], ["remember", { fact: secret }]);
    for (const sent of [
      slack.dm(text),
      slack.groupDm(text, { mention: true }),
      discord.command(text, { private: true }),
    ]) {
      await world.ask(sent);
      const shown = await inFull(world);
      expect(shown).toMatchObject({ isHidden: true, calls: [] });
      expect(JSON.stringify(shown)).not.toContain(secret);
      expect((await admin(world, "GET", `/turns/${shown.reference}/calls/${shown.reference}-0.0`)).status).toBe(404);
    }
    for (const sent of [slack.mention("In the open"), discord.command("In the open")]) {
      await world.ask(sent);
      const shown = JSON.stringify(await inFull(world));
      expect([shown.includes("In the open"), shown.includes(secret)]).toEqual([true, false]);
    }
  });

  test("follows edits, deletion, erasure and retention, also in what the agent's code wrote", async ({ start }) => {
    const [edited, deleted, theirs] = [unique("edited"), unique("deleted"), unique("theirs")];
    const prepareStep = ({ messages, instructions }) => ({
      instructions: `${instructions} So far: ${JSON.stringify(messages)}`,
      messages: [{ role: "user", content: `A digest: ${JSON.stringify(messages)}` }, ...messages],
    });
    const world = await startEverywhere(start, { agent: { prepareStep } });
    const { slack } = world;
    world.model.script = {};
    const root = slack.mention(`First ${edited}`);
    const second = slack.reply(root, `Second ${deleted}`, { mention: true });
    for (const sent of [root, second, slack.reply(root, theirs, { mention: true, user: STRANGER.slack })])
      await world.ask(sent);
    async function expectGone(word, change) {
      await world.ask(slack.reply(root, "And now?", { mention: true }));
      expect(asShown(await inFull(world))).toEqual(asSent(world.model.calls.at(-1)));
      expect(await placesOf(world, word)).toContain("prompt_texts");
      const { reference } = await inFull(world);
      await change();
      const shown = await admin(world, "GET", `/turns/${reference}`);
      expect(JSON.stringify(shown)).not.toContain(word);
      expect(shown.prompt.messages.at(-1).text).toContain("And now?");
      expect(shown.prompt.caveats[0]).toContain("edited, deleted or pruned since");
      expect(await placesOf(world, word)).toEqual([]);
      expect((await admin(world, "POST", `/turns/${reference}/replay`)).status).toBe(409);
    }
    await expectGone(edited, () => world.ask(slack.edit(root, `<@${slack.botUserId}> First`)));
    await expectGone(deleted, () => world.ask(slack.remove(second)));
    expect(await inFull(world, 1)).toMatchObject({ whyNoPrompt: expect.stringContaining("deleted") });
    await expectGone(theirs, () => erase(world, `slack:${STRANGER.slack}`));

    expect((await traces(world, STRANGER.slack)).turns?.filter((row) => row.includes(world.id)) ?? []).toEqual([]);

    await world.ask(slack.reply(root, "The last", { mention: true }));
    await age(world, 32);
    await complete(world, "POST", "/prune");
    expect(await placesOf(world, world.id)).not.toContain("prompt_texts");
    expect((await inFull(world)).prompt.caveats).toContain("The instructions are no longer stored.");
  });
});
