import { describe, expect } from "vitest";
import { AS_APPROVER, calls, callThenReport, openCards, recorded } from "../support/tools.ts";
import { PLATFORMS, pausing, test, until, words } from "../support/world.ts";
import { FORBIDDEN, namesOf, operated } from "./support.ts";

const ANSWER = "This is the fake model's answer.";

describe.concurrent.each(PLATFORMS)("%s", (name) => {
  const explaining = async (start, options) => {
    const world = await operated(start, options);
    return { world, platform: world[name], story: (sent) => world.why(world[name].linkTo(sent)) };
  };

  test("an answered message has its steps, tokens and deliveries", async ({ start }) => {
    const adapter = { streaming: { updateIntervalMs: 1 }, toolDisplay: "hidden" };
    const { world, platform, story } = await explaining(start, {
      adapter,
      agent: { tools: { refund: recorded().tool } },
    });
    const answer = { text: words(60), chunkMs: 40 };
    world.model.script = (_, index) => (index ? answer : calls("refund", { order: "A" }));
    const sent = platform.mention("Please refund");
    await world.ask(sent);

    const { outcome, message, turns } = await story(sent);
    expect(outcome).toBe("answered");
    expect(message).toMatchObject({ adapter: name, id: sent.id, isDM: false, author: { userId: platform.userId } });
    expect(message.text).toContain("Please refund");
    expect(turns).toMatchObject([{ answer: answer.text, agent: "helper", inputTokens: 20, sideEffects: ["refund"] }]);
    const [turn] = turns;
    expect(turn.events.filter(({ kind }) => kind !== "delivery")).toMatchObject([
      { kind: "attempt" },
      { kind: "model", inputTokens: 10, outputTokens: 1 },
      { kind: "tool", name: "refund" },
      { kind: "model", inputTokens: 10, outputTokens: turn.outputTokens - 1 },
    ]);
    expect(namesOf(turn, "delivery").slice(-2)).toEqual(["post", "update"]);
    expect(turn.events.every(({ at, ms }) => at >= turn.startedAt && ms >= 0)).toBe(true);
    expect(turn.firstTextMs).toBeGreaterThan(0);
    expect(turn.firstTextMs).toBeLessThan(turn.finishedAt - turn.startedAt);
  });

  test("a link may be pasted in many ways, or point at the answer", async ({ start }) => {
    const { world, platform } = await explaining(start);
    const sent = platform.mention("Hi");
    await world.ask(sent);
    const link = platform.linkTo(sent);
    const pasted = [
      ` <${link}>\n`,
      `<${link}|this one>`,
      `Why no answer to ${link}?`,
      `[here](${link})`,
      `${link}${link.includes("?") ? "&amp;" : "?"}cid=1`,
      link.replace("//discord.com", "//canary.discord.com"),
      link.replace("//discord.com", "//ptb.discord.com"),
      platform.linkTo(platform.botMessages(sent)[0]),
    ];
    for (const query of pasted)
      expect(await world.why(query), query).toMatchObject({ outcome: "answered", message: { id: sent.id } });
  });

  test("a stored message is explained while the platform is down", async ({ start }) => {
    const { world, platform, story } = await explaining(start);
    const sent = platform.mention("Hi");
    await world.ask(sent);
    platform.disturb(() => ({ status: 500 }));
    await world.instance.stop(0);
    await world.start();
    expect(await story(sent)).toMatchObject({ outcome: "answered", turns: [{ answer: ANSWER }] });
  });

  test("ignored messages each have their cause", async ({ start }) => {
    const { world, platform, story } = await explaining(start, { channels: { handlers: { onDirectMessage: false } } });
    const ignored = (words) => ({ outcome: "ignored", summary: expect.stringContaining(words), turns: [] });
    const chatter = platform.say("Lunch?");
    const reply = platform.reply(chatter, "Yes");
    const dm = platform.dm("Secret");
    for (const sent of [chatter, reply, dm]) await world.ask(sent);
    expect(await story(chatter)).toMatchObject(ignored("does not mention the bot"));
    expect(await story(reply)).toMatchObject(ignored("does not follow its thread"));
    expect(await story(dm)).toMatchObject(ignored("onDirectMessage is false"));
    expect(JSON.stringify(await story(dm))).not.toContain("Secret");

    await world.ask(platform.reply(chatter, "Where?", { mention: true }));
    expect(await story(reply)).toMatchObject(ignored("before the mention"));
  });

  test("a mention whose event never came is told apart from chatter", async ({ start }) => {
    const { platform, story } = await explaining(start);
    const { outcome, summary } = await story(platform.mention("Hi"));
    expect(outcome).toBe("unknown");
    expect(summary).toContain("addressed to the bot, but its event never arrived");
    expect(summary).toContain(`/api/webhooks/${name}`);
  });

  test("a refused message has its rule, and is answered by a rerun once that is lifted", async ({ start }) => {
    const { world, platform, story } = await explaining(start);
    await world.instance.stop(0);
    await world.start({ access: { deny: { users: [platform.userId] } } });
    const sent = platform.mention("Hi");
    await world.ask(sent);
    const { outcome, summary, turns } = await story(sent);
    expect([outcome, summary]).toEqual(["refused", expect.stringMatching(/deny/i)]);
    expect(turns).toMatchObject([{ canRerun: true, inputTokens: 0 }]);
    await world.redo("rerun", turns[0].reference);
    expect(await world.statuses()).toEqual(["refused", "refused"]);

    await world.instance.stop(0);
    await world.start();
    await world.age();
    await world.redo("rerun", turns[0].reference);
    expect(world.texts(sent).at(-1)).toBe(ANSWER);
    expect((await story(sent)).outcome).toBe("answered");
  });

  test("a failed message is found by its link, and by the words that the person was shown", async ({ start }) => {
    const { world, platform, story } = await explaining(start);
    world.model.script = { status: 401 };
    const sent = platform.mention("Hi");
    const [shown] = await world.ask(sent);
    const told = await story(sent);
    expect(told).toMatchObject({ outcome: "failed", summary: expect.stringContaining("HTTP 401") });
    expect(told.turns).toMatchObject([{ canRerun: true, canResend: false }]);
    expect(await world.why(shown)).toEqual(told);
    expect(await world.why(told.turns[0].reference.toUpperCase())).toEqual(told);
  });

  test("an undeliverable reply names the platform's code", async ({ start }) => {
    const { world, platform, story } = await explaining(start);
    platform.disturb(() => FORBIDDEN[name]);
    const sent = platform.mention("Hi");
    await world.ask(sent);
    const code = String(FORBIDDEN[name].error ?? FORBIDDEN[name].code);
    const { outcome, summary, turns } = await story(sent);
    expect([outcome, summary]).toEqual(["undeliverable", expect.stringContaining(code)]);
    expect(turns[0].events.at(-1)).toMatchObject({ kind: "delivery", name: "post", error: `forbidden, ${code}` });
  });

  test("a turn that is at work with tools has its steps so far, also by the link of its reply", async ({ start }) => {
    const { world, platform, story } = await explaining(start, { agent: { tools: { refund: recorded().tool } } });
    const { script, go } = pausing(words(30));
    world.model.script = (_, index) => (index ? script : { ...calls("refund", { order: "A" }), text: "One moment." });
    const sent = platform.mention("Please refund");
    await world.send(sent);
    const reply = await until(() => platform.botMessages(sent)[0]);
    await until(async () => (await story(reply)).outcome === "running");
    await until(async () => namesOf((await story(reply)).turns[0], "tool").length);
    expect(namesOf((await story(sent)).turns[0], "tool")).toEqual(["refund"]);
    go();
  });

  test("a queued message names the turn that it waits for", async ({ start }) => {
    const { world, platform, story } = await explaining(start);
    const { script, go } = pausing(words(30));
    world.model.script = script;
    const first = platform.mention("One");
    await world.send(first);
    await until(() => world.texts(first).length);
    const [second, third] = [platform.reply(first, "Two"), platform.reply(first, "Three")];
    for (const sent of [second, third]) await world.send(sent);

    const running = await story(first);
    expect(running).toMatchObject({ outcome: "running", turns: [{ canRerun: false }] });
    expect(namesOf(running.turns[0], "attempt")).toEqual(["attempt 1"]);
    const { outcome, summary } = await story(third);
    expect(outcome).toBe("queued");
    expect(summary).toContain(`behind turn ${running.turns[0].reference}`);
    expect(summary).toContain("One other message is ahead");
    go();
    await world.idle();
    expect(await story(third)).toMatchObject({ outcome: "answered", message: { id: third.id } });
  });

  test.for(["before", "after"])("an attempt that died %s its first checkpoint shows", async (when, { start }) => {
    const { world, platform, story } = await explaining(start);
    world.model.script = (_, index) => (index ? {} : { text: words(30), hangAfterChunks: 2 });
    if (when === "before") world.instance.disturbStores((_, method) => (method === "save" ? "down" : undefined));
    const sent = platform.mention("Hi");
    await world.send(sent);
    await until(() => world.texts(sent).length);
    if (when === "after") await until(async () => namesOf((await story(sent)).turns[0], "delivery").includes("post"));
    await world.instance.kill();
    await world.start();
    await world.idle();

    const { outcome, summary, turns } = await story(sent);
    expect([outcome, summary]).toEqual(["answered", expect.stringContaining("An attempt was interrupted")]);
    const attempts = turns[0].events.filter(({ kind }) => kind === "attempt");
    expect(attempts.map(({ name, error }) => [name, error?.slice(0, 7)])).toEqual([
      ["attempt 1", "Cut off"],
      ["attempt 2", undefined],
    ]);
    expect(namesOf(turns[0], "model")).toHaveLength(when === "after" ? 2 : 1);
  });

  test("an attempt that was handed over is not taken for a crash", async ({ start }) => {
    const { world, platform, story } = await explaining(start);
    world.model.script = (_, index) => (index ? {} : { text: words(30), hangAfterChunks: 2 });
    const sent = platform.mention("Hi");
    await world.send(sent);
    await until(() => world.texts(sent).length);
    await world.instance.stop(0);
    await world.start();
    await world.idle();
    const attempts = (await story(sent)).turns[0].events.filter(({ kind }) => kind === "attempt");
    expect(attempts.map(({ error }) => error)).toEqual(["Handover", undefined]);
  });

  test("a run that went on after an approval is one story, from either turn", async ({ start }) => {
    const agent = { tools: { refund: recorded({ needsApproval: true }).tool } };
    const { world, platform, story } = await explaining(start, { agent });
    world.model.script = callThenReport(calls("refund", { order: "A" }));
    const sent = platform.mention("Please call it");
    await world.ask(sent);
    expect(await story(sent)).toMatchObject({ outcome: "waiting", turns: [{ canResend: false, canRerun: false }] });

    await world.ask(platform.click(openCards(platform, sent)[0], "Approve", AS_APPROVER[name]));
    const told = await story(sent);
    expect(told).toMatchObject({ outcome: "answered", turns: [{ status: "waiting" }, { cause: "decision" }] });
    expect(namesOf(told.turns[1], "tool")).toEqual(["refund"]);
    expect(await world.why(told.turns[1].reference)).toEqual(told);
  });

  test.for([undefined, "true"])("with CONSOLE_SHOW_DMS %s, a DM's words follow it", async (value, { start }) => {
    const { world, platform, story } = await explaining(start, { env: { CONSOLE_SHOW_DMS: value } });
    const sent = platform.dm("My salary");
    await world.ask(sent);
    const { message, turns } = await story(sent);
    expect([message.text, turns[0].answer]).toEqual(value ? ["My salary", ANSWER] : [undefined, undefined]);
  });
});

test("the reference of a message that could not be saved points at the log", async ({ start }) => {
  const world = await operated(start);
  world.instance.disturbStores((store) => (store === "postgres" ? "down" : undefined));
  const sent = world.slack.command("Hi");
  await world.send(sent);
  const { reference } = world.logs.find(({ message }) => message === "A message was not stored");
  const { outcome, summary } = await world.why(`(Reference: ${reference})`);
  expect([outcome, summary]).toEqual(["unknown", expect.stringContaining('"A message was not stored"')]);
});

test("another bot's turn is not found, and bad queries are answered plainly", async ({ start }) => {
  const [world, other] = [await operated(start), await operated(start)];
  await other.ask(other.slack.mention("Hi"));
  const reference = await other.lastReference();
  expect((await other.why(reference)).outcome).toBe("answered");
  for (const query of [reference, "hello there", "https://example.com/a", "'; --\0\u{1F600}"])
    expect(await world.why(query)).toMatchObject({ outcome: "unknown", turns: [] });
  expect((await world.admin("POST", `/turns/${reference}/resend`)).status).toBe(404);
  for (const query of ["", " ", "a".repeat(2001)]) expect((await world.why(query)).error).toContain("as q");
});
