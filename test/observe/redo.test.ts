import { sql } from "drizzle-orm";
import { describe, expect } from "vitest";
import { AS_APPROVER, calls, openCards, recorded, STRANGER } from "../support/tools.ts";
import { PLATFORMS, pausing, test, until, words } from "../support/world.ts";
import { FORBIDDEN, operated } from "./support.ts";

const ANSWER = "This is the fake model's answer.";

const rowsHolding = (world, table, text) =>
  world.rows(sql`select from ${sql.raw(`threadline.${table}`)} r
    where conversation_id like ${`${world.id}/%`} and r::text ilike ${`%${text}%`}`);

const failures = async (world) =>
  (await world.admin("GET", "/console/turns?status=failed,undeliverable&open=true")).body.rows.map(
    (row) => row.reference,
  );

describe.concurrent.each(PLATFORMS)("%s", (name) => {
  async function failed(start, { action = "mention", ...options } = {}) {
    const world = await operated(start, options);
    world.model.script = { status: 401 };
    const sent = world[name][action]("Which tangerine?");
    await world.ask(sent);
    world.model.script = {};
    return { world, sent, reference: await world.lastReference() };
  }

  test("an undeliverable answer is written to its end, kept from prompts and search, and resent", async ({ start }) => {
    const world = await operated(start);
    const text = words(30, "unseen");
    world.model.script = (_, index) => (index ? {} : { text, chunkMs: 20 });
    world[name].disturb(() => FORBIDDEN[name]);
    const sent = world[name].dm("One");
    await world.ask(sent);
    const reference = await world.lastReference();
    world[name].disturb();
    await world.ask(world[name].dm("Two"));
    expect(world.lastPrompt()).not.toContain("unseen");
    expect(await rowsHolding(world, "search_entries", "unseen")).toEqual([]);

    expect(await failures(world)).toEqual([reference]);
    expect(await world.redo("resend", reference)).toMatchObject({ status: 202, body: { isRepeat: false } });
    expect(world.texts(sent)).toEqual([ANSWER, text]);
    expect(await failures(world)).toEqual([]);
    expect(world.model.calls).toHaveLength(2);
    expect(await world.why(reference)).toMatchObject({
      outcome: "answered",
      turns: [
        { status: "undeliverable", canRerun: false },
        { cause: "resend", inputTokens: 0 },
      ],
    });
  });

  test("after a delivery that broke off, a resend completes what is there", async ({ start }) => {
    const world = await operated(start);
    const text = words(name === "slack" ? 1600 : 400);
    world.model.script = { text, chunkChars: text.length };
    const sent = world[name].mention("At length");
    world[name].disturb(() => (world.texts(sent).length ? FORBIDDEN[name] : undefined));
    await world.ask(sent);
    world[name].disturb();
    const [part] = world[name].botMessages(sent);
    const reference = await world.lastReference();
    expect((await world.why(reference)).summary).toContain("has the start of the answer, in one message");

    expect((await world.redo("resend", reference)).body.summary).toContain("The rest of");
    const shown = world[name].botMessages(sent);
    expect(world.texts(sent).join(" ").split(/\s+/)).toEqual(text.split(" "));
    expect(shown[0]).toMatchObject({ id: part.id, streaming: false });

    await world.send(
      name === "slack" ? world.slack.rate(shown.at(-1), "good") : world.discord.react(shown.at(-1), "👍"),
    );
    // On a busy machine the webhook is answered first.
    const ratings = async () => (await world.admin("GET", "/console/ratings")).body.rows;
    await until(async () => (await ratings()).length);
    expect(await ratings()).toMatchObject([{ reference }]);
  });

  test("a question that was asked again and answered is not run again unforced", async ({ start }) => {
    const { world, sent, reference } = await failed(start);
    await world.ask(world[name].mention("Which tangerine?", { user: STRANGER[name] }));
    expect((await world.why(reference)).turns[0].received).toBeUndefined();
    await world.ask(world[name].mention("which  tangerine?"));
    const receivedFrom = await world.lastReference();
    expect((await world.why(reference)).summary).toContain(`asked the same again, and turn ${receivedFrom}`);
    expect(await world.redo("rerun", reference)).toMatchObject({ status: 409, body: { receivedFrom } });
    expect([world.texts(sent).length, await failures(world)]).toEqual([1, []]);
    expect((await world.redo("rerun", reference, "?force=true")).status).toBe(202);
  });

  test("no tool begins once the reply is known to be undeliverable", async ({ start }) => {
    const refund = recorded();
    const world = await operated(start, { agent: { tools: { refund: refund.tool } } });
    const { script, go } = pausing(words(30));
    world.model.script = { ...calls("refund", { order: "A" }), ...script };
    world[name].disturb(() => FORBIDDEN[name]);
    await world.send(world[name].dm("One"));
    await until(() => world.logs.some(({ trouble }) => trouble === "forbidden"));
    go();
    await world.idle();
    expect(refund.runs).toEqual([]);
    expect((await world.why(await world.lastReference())).turns).toMatchObject([{ canResend: false, canRerun: true }]);
  });

  test.for(["mention", "command"])("a double click resends a %s's answer once", async (action, { start }) => {
    const world = await operated(start);
    const sent = world[name][action]("Hi");
    await world.ask(sent);
    const reference = await world.lastReference();
    await Promise.all([world.redo("resend", reference), world.redo("resend", reference)]);
    expect(await world.redo("resend", reference)).toMatchObject({ status: 200, body: { isRepeat: true } });
    expect(world.texts(sent)).toEqual([ANSWER, ANSWER]);

    await world.age();
    expect(await world.redo("resend", reference)).toMatchObject({
      status: 409,
      body: { error: expect.stringContaining("has the whole answer") },
    });
    await world.redo("resend", reference, "?force=true");
    expect(world.texts(sent)).toEqual([ANSWER, ANSWER, ANSWER]);
    expect(world.model.calls).toHaveLength(1);
  });

  test("a resend waits its turn, and swallows no message that waits beside it", async ({ start }) => {
    const world = await operated(start);
    const sent = world[name].dm("One");
    await world.ask(sent);
    const reference = await world.lastReference();
    const { script, go } = pausing(words(30));
    world.model.script = (_, index) => (index === 1 ? script : { text: "Third." });
    await world.send(world[name].dm("Two"));
    await world.send(world[name].dm("Three"));
    await world.admin("POST", `/turns/${reference}/resend`);
    expect((await world.why(reference)).outcome).toBe("queued");
    go();
    await world.idle();
    expect(world.texts(sent)).toEqual([ANSWER, words(30), ANSWER, "Third."]);
  });

  test.for(["mention", "dm", "command"])("a failed %s is run again a day later, once", async (action, { start }) => {
    const { world, sent, reference } = await failed(start, { action });
    await world.age();
    await Promise.all([world.redo("rerun", reference), world.redo("rerun", reference)]);
    expect(world.texts(sent)).toEqual([expect.stringContaining(reference), ANSWER]);
    expect(world.lastPrompt().match(/Which tangerine/g)).toHaveLength(1);
    expect(await failures(world)).toEqual([]);
    expect(await world.why(reference)).toMatchObject({ outcome: "answered", turns: [{}, { cause: "rerun" }] });

    await world.age();
    expect(await world.redo("rerun", reference)).toMatchObject({
      status: 409,
      body: { error: expect.stringContaining("taken this") },
    });
    expect(world.model.calls).toHaveLength(2);
  });

  test("a rerun meets the handler again, as the original message", async ({ start }) => {
    const seen = [];
    const onMention = (thread, message, byDefault) => {
      seen.push([message.id, message.author.userId, message.text]);
      return byDefault(thread, message);
    };
    const { world, reference } = await failed(start, { channels: { handlers: { onMention } } });
    await world.redo("rerun", reference);
    expect(seen).toEqual([seen[0], seen[0]]);
  });

  test("deleting a question removes the rerun's copy, and a deleted one is not run again", async ({ start }) => {
    const { world, sent, reference } = await failed(start);
    world.model.script = { status: 401 };
    await world.redo("rerun", reference);
    expect(await rowsHolding(world, "messages", "tangerine")).toHaveLength(2);
    await world.ask(world[name].remove(sent));
    expect(await rowsHolding(world, "messages", "tangerine")).toEqual([]);
    await world.age();
    expect((await world.redo("rerun", reference)).body.error).toContain("deleted");
  });

  test.for([false, true])("tools that ran need force (after an approval: %s)", async (needsApproval, { start }) => {
    const refund = recorded({ needsApproval });
    const world = await operated(start, { agent: { tools: { refund: refund.tool } } });
    world.model.script = (_, index) => [calls("refund", { order: "A" }), { status: 401 }][index] ?? {};
    const sent = world[name].mention("Please refund");
    await world.ask(sent);
    const reference = await world.lastReference();
    if (needsApproval)
      await world.ask(world[name].click(openCards(world[name], sent)[0], "Approve", AS_APPROVER[name]));
    expect((await world.why(reference)).summary).toContain("refund had already begun");
    expect(await world.redo("rerun", reference)).toMatchObject({ status: 409, body: { sideEffects: ["refund"] } });
    expect(world.model.calls).toHaveLength(2);

    expect((await world.redo("rerun", reference, "?force=true")).status).toBe(202);
    expect(world.texts(sent).at(-1)).toBe(ANSWER);
    expect(world.lastPrompt()).toMatch(/had already run[\s\S]*Please refund/);
  });

  test("what cannot be done is refused with its reason, and every call is on record", async ({ start }) => {
    const { world, reference } = await failed(start);
    expect((await world.redo("resend", reference)).body.error).toContain("no stored answer");
    expect((await world.redo("rerun", "nonsense")).status).toBe(404);
    await world.why(reference);
    await world.instance.stop(0);
    const { options } = world.instance.bot;
    await world.start({ channels: { ...options.channels, handlers: { onMention: false } } });
    expect((await world.redo("rerun", reference)).body.error).toContain("handler is off");
    expect(
      await world.rows(
        sql`select method, path, status from threadline.admin_actions where bot = ${world.id} order by id`,
      ),
    ).toEqual([
      { method: "POST", path: `/turns/${reference}/resend`, status: 409 },
      { method: "POST", path: "/turns/nonsense/rerun", status: 404 },
      { method: "POST", path: `/turns/${reference}/rerun`, status: 409 },
    ]);
  });
});

test("a resend needs no budget, and goes out while turns are paused", async ({ start }) => {
  const world = await operated(start, { env: { USER_MESSAGES_PER_MINUTE: "1" } });
  const sent = world.slack.dm("Hi");
  await world.ask(sent);
  expect((await world.admin("PUT", "/pauses/turns")).status).toBe(200);
  await world.redo("resend", await world.lastReference());
  expect(world.texts(sent)).toEqual([ANSWER, ANSWER]);
});

test("messages that shared a failed turn are run again as one", async ({ start }) => {
  const world = await operated(start);
  const { script, go } = pausing(words(30));
  world.model.script = (_, index) => [script, { status: 401 }][index] ?? {};
  for (const text of ["One", "Two", "Three"]) await world.send(world.slack.dm(text));
  go();
  await world.idle();
  await world.redo("rerun", await world.lastReference());
  expect(await world.statuses()).toEqual(["answered", "failed", "answered"]);
  expect(world.model.calls.at(-1).body.messages.at(-1).content).toContain("Two\nThree");
});

test("a rerun that is refused says so, and stays a failure until it is dismissed", async ({ start }) => {
  const world = await operated(start);
  world.model.script = { status: 401 };
  await world.ask(world.slack.dm("Hi"));
  const reference = await world.lastReference();
  await world.admin("PUT", "/pauses/turns");
  expect((await world.redo("rerun", reference)).body.summary).toBe("The message is refused. The bot is paused.");
  expect((await world.why(reference)).outcome).toBe("refused");
  expect(await failures(world)).toEqual([reference]);
  expect((await world.admin("POST", `/turns/${reference}/dismiss`)).status).toBe(200);
  expect(await failures(world)).toEqual([]);
  expect((await world.admin("GET", "/console/actions")).body.rows.map(({ action }) => action)).toEqual([
    `Mark turn ${reference} as dealt with`,
    `Run turn ${reference} again`,
    "Pause the bot",
  ]);
});
