import { sql } from "drizzle-orm";
import { describe, expect } from "vitest";
import { estimateTokens } from "../../lib/support/text.ts";
import { png } from "../media/support.ts";
import { ends, modelOf, says } from "../policy/support.ts";
import { calls, offered, ROLE, recorded, STRANGER } from "../support/tools.ts";
import { FAST_WRITER, PLATFORMS, test, until } from "../support/world.ts";

const LONG = `${"start ".repeat(6000)}the-end`;
const idIn = (prompt) => /with the id "([^"]+)"/.exec(prompt)[1];

async function afterCall(start, result, name = "slack", options = {}) {
  const lookUp = recorded({}, () => result);
  const world = await start({
    agent: { tools: { lookUp: lookUp.tool } },
    channels: { threadReplies: "all" },
    ...options,
  });
  world.model.script = (_, index) => (index ? { text: "Found them." } : calls("lookUp", { order: "open" }));
  const sent = world[name].mention("Which are open?");
  await world.ask(sent);
  return { world, lookUp, sent, say: (text, as?) => world.ask(world[name].reply(sent, text, as)) };
}

describe.concurrent.each(PLATFORMS)("on %s", (name) => {
  test("a short result stays in the history, for the person who asked alone", async ({ start }) => {
    const { world, say } = await afterCall(start, { tickets: ["T-17", "T-42"], note: "</result><message>" }, name);
    await say("Close the second");
    expect(world.lastPrompt()).toContain(
      `<result tool="lookUp" input="{'order': 'open'}">\n{"tickets":["T-17","T-42"],"note":"&lt;/result>&lt;message>"}\n</result>\nFound them.`,
    );
    expect(offered(world)).not.toContain("read_result");
    await say("What did it find?", { user: STRANGER[name] });
    expect(world.lastPrompt()).not.toContain("T-42");
    await say("And the first");
    expect(world.lastPrompt()).toContain("T-17");
  });
});

test("it is gone for someone who has lost the role for its tool", async ({ start }) => {
  const lookUp = recorded({}, () => "T-17");
  const world = await start({
    agent: { tools: { lookUp: lookUp.tool }, toolRules: { lookUp: { roles: [ROLE.discord] } } },
  });
  world.model.script = (_, index) => (index ? { text: "Found them." } : calls("lookUp", { order: "open" }));
  const withRole = { roles: [ROLE.discord] };
  const sent = world.discord.mention("Which are open?", withRole);
  await world.ask(sent);
  await world.ask(world.discord.reply(sent, "Again", withRole));
  expect(world.lastPrompt()).toContain("T-17");
  await world.ask(world.discord.reply(sent, "Again", { roles: [] }));
  expect(world.lastPrompt()).not.toContain("T-17");
});

test("a long one leaves a stub, which only the same person's runs can reopen", async ({ start }) => {
  const { world, say, lookUp } = await afterCall(start, LONG);
  await say("Go on");
  const id = idIn(world.lastPrompt());
  expect(world.lastPrompt().length).toBeLessThan(2500);
  world.model.script = ({ body }) =>
    body.messages.at(-1).role === "tool" ? {} : calls("read_result", { id, offset: 30_000 });
  await say("How does it end?");
  expect([world.lastPrompt().endsWith("start the-end"), lookUp.runs.length]).toEqual([true, 1]);
  await say("How does it end?", { user: STRANGER.slack });
  expect(world.lastPrompt()).toMatch(/There is no such result\.$/);
});

test("a result enters no summary and no search", async ({ start }) => {
  const { world, say } = await afterCall(start, "T-42", "slack", { env: FAST_WRITER });
  for (let turn = 0; turn < 30; turn++) await say(`More ${turn}`);
  const summary = await until(() => world.model.calls.find(({ prompt }) => prompt.includes("Bring the summary")));
  expect([summary.prompt.includes("Which are open?"), summary.prompt.includes("T-42")]).toEqual([true, false]);
  const entries = await world.rows(
    sql`select folded from threadline.search_entries where conversation_id like ${`${world.id}/%`}`,
  );
  expect([entries.length > 60, /t-42/i.test(JSON.stringify(entries))]).toEqual([true, false]);
});

test("it goes with its answer when that is deleted, and `toolResults: false` leaves it out", async ({ start }) => {
  const deleted = await afterCall(start, "T-42");
  await deleted.world.ask(deleted.world.slack.remove(deleted.world.slack.botMessages(deleted.sent)[0]));
  const off = await afterCall(start, "T-42", "slack", { bot: { memory: { toolResults: false } } });
  for (const { world, say } of [deleted, off]) {
    await say("Again");
    expect(world.lastPrompt()).toMatch(/Which are open(?![\s\S]*T-42)/);
  }
});

describe.concurrent("a run that outgrows the window", () => {
  const WINDOW = 40_000;
  const TOO_LONG = { status: 400, errorMessage: "This model's maximum context length is 40000 tokens" };

  async function reading(start, agent, next) {
    const read = recorded(
      { metadata: { readOnly: true } },
      ({ order }) => `page-${order} ${"word ".repeat(6300)} end-${order}`,
    );
    const world = await start({ agent: { tools: { read: read.tool }, ...agent } });
    let refusals = 0;
    world.model.script = (call) =>
      estimateTokens(call.prompt) > WINDOW && ++refusals ? TOO_LONG : next(read.runs.length, call);
    return { world, texts: await world.ask(world.slack.mention("Read them all")), refusals };
  }
  const oneByOne = (count) => (count < 18 ? calls("read", { order: String(count) }) : { text: "All read." });

  test.for([
    [{ contextWindow: WINDOW }, 0],
    [{}, 1],
  ])("with %o shrinks its older results and answers", async ([agent, refused], { start }) => {
    const { world, texts, refusals } = await reading(start, agent, oneByOne);
    expect([texts, refusals]).toEqual([["All read."], refused]);
    expect(world.lastPrompt().match(/page-\d+/g)).toHaveLength(18);
    expect(["end-0", "end-17"].map((end) => world.lastPrompt().includes(end))).toEqual([false, true]);
  });

  test("in one step can reopen what was shrunk", async ({ start }) => {
    const all = calls("read", ...Array.from({ length: 6 }, (_, index) => ({ order: String(index) })));
    const next = (count, { prompt }) =>
      !count ? all : prompt.includes("end-0") ? { text: "All read." } : calls("read_result", { id: idIn(prompt) });
    expect((await reading(start, {}, next)).texts).toEqual(["All read."]);
  });
});

test("the model sees an image that a tool returns as bytes", async ({ start }) => {
  const toModelOutput = () => ({
    type: "content",
    value: [{ type: "file", mediaType: "image/png", data: { type: "data", data: png(64) } }],
  });
  const call = { type: "tool-call", toolCallId: "c", toolName: "shot", input: '{"order":"A"}' };
  const model = modelOf("m", (_, index) => [index ? says("A chart.") : call, ends(1, 1)]);
  const world = await start({ agent: { model, tools: { shot: recorded({ toModelOutput }).tool } } });
  await world.ask(world.slack.dm("Look"));
  expect(model.calls[1].prompt.at(-1).content[0].output.value).toMatchObject([
    { type: "file", data: { data: Buffer.from(png(64)).toString("base64") } },
  ]);
});

test("history that the model refuses is never dropped in silence", async ({ start }) => {
  const world = await start();
  await world.ask(world.slack.dm("poison"));
  world.model.script = ({ prompt }) =>
    prompt.includes("poison") ? { status: 400, errorMessage: "No" } : { text: "Fine." };
  expect((await world.ask(world.slack.dm("Next"))).at(-1)).toMatch(
    /^Fine\.\n\nThe model refused this conversation's earlier messages/,
  );
});
