import { sql } from "drizzle-orm";
import { describe, expect } from "vitest";
import { erase as eraseOnce, goOnErasing } from "../../lib/operate/data/erase.ts";
import { setInstalled } from "../../lib/store/personal-data.ts";
import { admin, adminRequest, listed } from "../schedules/support.ts";
import { openCards, recorded, STRANGER } from "../support/tools.ts";
import { pausing, test, until } from "../support/world.ts";
import { plant } from "./plant.ts";
import { age, calling, complete, erase, placesOf, startEverywhere, traces, unique } from "./support.ts";

const someone = () => `U${unique("").toUpperCase()}`;

test("a person is exported from everywhere, and is then in no table, key or file", async ({ start }) => {
  const { world, secret, name, kept, owner, ids, threads, person, colleague, vault } = await plant(start);
  const marks = [secret, name, owner, ...Object.values(ids)];
  expect(await placesOf(world, ...marks)).toEqual(
    expect.arrayContaining([
      ...["artifacts", "budgets", "conversations", "facts", "lanes", "messages", "requests", "runs", "schedules"],
      ...["search_entries", "tool_calls", "turns", "web_channels", "web_entries", "web_files", "web_invites"],
      ...["web_members", "web_preferences", "web_sessions", "web_todos", "redis", "files"],
    ]),
  );
  const summarised = sql`select from threadline.conversations where bot = ${world.id} and summary is not null`;
  expect(await world.rows(summarised)).not.toEqual([]);

  const exported = async (adapter, format) =>
    world.post(adminRequest("http://bot", "GET", `/people/${adapter}:${ids[adapter]}/export?format=${format}`));
  const everywhere = ["answer", "approval", "artifact", "content", "fact", "message", "schedule", "tool_call", "usage"];
  const onlyThere = {
    slack: ["sign_in"],
    discord: [],
    web: ["draft", "invite", "membership", "session", "todo", "upload", "web_entry"],
  };
  for (const [adapter, kinds] of Object.entries(onlyThere)) {
    const { records } = await (await exported(adapter, "json")).json();
    const textsOf = (wanted) => records.filter(({ kind }) => kind === wanted).map(({ text }) => text);
    expect([...new Set(records.map(({ kind }) => kind))].sort()).toEqual([...everywhere, ...kinds].sort());
    expect(textsOf("fact")).toEqual(adapter === "web" ? [secret] : [secret, secret]);
    expect(textsOf("message").join() + textsOf("answer").join()).not.toContain(kept);
    expect(records.flatMap(({ details }) => (details?.base64 ? atob(details.base64) : []))).toContain(
      adapter === "web" ? secret : `about ${secret}`,
    );
    expect(JSON.stringify(records)).not.toMatch(/a-token|"secret":|"hash"/);
    expect(await (await exported(adapter, "csv")).text()).toMatch(
      new RegExp(`^kind,at,place,id,text,details\r\n.*${secret}`, "s"),
    );
  }

  for (const [adapter, id] of Object.entries(ids)) await erase(world, `${adapter}:${id}`);
  expect(await traces(world, ...marks)).toEqual({});
  expect(await world.rows(summarised)).toEqual([]);
  expect(await vault.list("mcp:")).toEqual([]);
  expect((await person.fetch("GET", "/api/web/session")).status).toBe(401);

  // A redelivery brings nothing back, and the colleague goes on as before.
  const modelCalls = world.model.calls.length;
  await world.emptyRedis();
  await world.start();
  await world.ask(threads.slack.said, { retry: 1 });
  expect(world.model.calls).toHaveLength(modelCalls);
  expect((await world.ask(world.slack.click(threads.slack.card, "Approve"))).at(-1)).toBe("Done.");
  expect(world.lastPrompt()).toContain(`refunded ${kept}`);
  for (const adapter of ["slack", "discord"]) {
    await world.ask(world[adapter].reply(threads[adapter].thread, "Still here", { mention: true }));
    expect(world.lastPrompt()).toContain(`${kept} ask <@erased>`);
  }
  await colleague.say("Still here");
  await world.idle();
  const view = await colleague.call("GET", colleague.general);
  expect(view.entries.map(({ kind }) => kind)).toEqual(["message", "reply", "message", "reply"]);
  expect(view.entries[0].text).toBe(`${kept} hello erased`);
  expect(await placesOf(world, kept)).toEqual(expect.arrayContaining(["files", "web_todos"]));
  expect(await traces(world, ...marks)).toEqual({});
  const turns = await world.rows(
    sql`select reference from threadline.turns where starts_with(conversation_id, ${world.id})`,
  );
  for (const { reference } of turns)
    expect(await admin(world, "GET", `/why?q=${reference}`)).toMatchObject({ status: 200 });
});

describe.concurrent("erasure", () => {
  test("halts their running turn on another instance, and answers who waited behind it", async ({ start }) => {
    const [secret, user] = [unique("secret"), someone()];
    const release = Promise.withResolvers();
    const slow = recorded({}, async (_input, context) => {
      await release.promise;
      await context.attach({ name: "late.txt", mimeType: "text/plain", data: secret });
      return secret;
    });
    const world = await startEverywhere(start, { agent: { tools: { slow: slow.tool } } });
    const asked = world.slack.mention(calling(["slow", { order: secret }]), { user });
    await world.send(asked);
    await until(() => slow.runs.length);
    await world.send(world.slack.reply(asked, "My turn", { mention: true }));
    await world.start();

    expect(await admin(world, "DELETE", `/people/slack:${user}`)).toMatchObject({ done: false, retryAfterMs: 1000 });
    release.resolve();
    await erase(world, `slack:${user}`);
    await world.idle();
    expect(await traces(world, secret, user)).toEqual({});
    expect(world.texts(asked).at(-1)).toContain("My turn");
  });

  test("waits for someone else's turn that has read their words", async ({ start }) => {
    const [secret, user] = [unique("secret"), someone()];
    const world = await startEverywhere(start);
    const root = world.slack.say(secret, { user });
    const { script, go } = pausing("A long answer, in several chunks, to the colleague.");
    world.model.script = script;
    await world.send(world.slack.reply(root, "What was that?", { mention: true }));
    await until(async () => (await placesOf(world, secret)).includes("turns"));

    expect(await admin(world, "DELETE", `/people/slack:${user}`)).toMatchObject({ done: false });
    go();
    await erase(world, `slack:${user}`);
    expect(await world.statuses()).toEqual(["answered"]);
    expect(await traces(world, secret, user)).toEqual({});
  });

  test("takes their id out of the tool calls of someone else's turn that is cut off", async ({ start }) => {
    const user = someone();
    const hanging = recorded({}, () => new Promise(() => {}));
    const world = await startEverywhere(start, { agent: { tools: { hanging: hanging.tool } } });
    await world.send(world.slack.mention(calling(["hanging", { order: user }])));
    await until(() => hanging.runs.length);
    await world.instance.stop(0);
    expect(await placesOf(world, user)).toContain("checkpoint_parts");

    await eraseOnce(world.instance.bot, { kind: "person", subject: `slack:${user}` });
    expect(await placesOf(world, user)).not.toContain("checkpoint_parts");
  });

  test("withdraws an open approval whose input names them, and leaves a common name in others' words", async ({
    start,
  }) => {
    const ban = recorded();
    const world = await startEverywhere(start, {
      agent: { tools: { ban: ban.tool }, toolRules: { ban: { needsApproval: true } } },
    });
    const user = someone();
    const asked = world.slack.mention(calling(["ban", { order: user }]));
    await world.ask(asked);
    await world.ask(world.slack.command("Hi", { user, extra: { user_name: "text" } }));
    await world.ask(world.slack.reply(asked, "Some text", { mention: true }));
    await erase(world, `slack:${user}`);
    await until(() => !openCards(world.slack, asked).length);
    await world.idle();
    expect(ban.runs).toEqual([]);
    expect(await traces(world, user)).toEqual({});
    await world.ask(world.slack.reply(asked, "And now?", { mention: true }));
    expect(world.lastPrompt()).toContain("Some text");
  });

  test("leaves the same id alone in another bot and another adapter, and refuses a bad name", async ({ start }) => {
    const [secret, user] = [unique("secret"), someone()];
    const [world, other] = [await startEverywhere(start), await startEverywhere(start)];
    await other.ask(other.slack.dm(secret, { user }));
    const before = await traces(world, secret);
    await erase(world, `slack:${user}`);
    await erase(other, `discord:${user}`);
    expect(await traces(world, secret)).toEqual(before);
    for (const path of [
      "/people/U1",
      "/people/slack:",
      "/people/slak:U1",
      "/people/slack:%00",
      "/workspaces/slack:a%2Fb/data",
    ]) {
      expect(await admin(world, "DELETE", path)).toMatchObject({ status: 400 });
    }
    expect(await admin(world, "GET", "/people/slack:U1/export?format=xml")).toMatchObject({ status: 400 });
  });

  test("of a workspace follows its uninstall after 30 days, unless it is installed again", async ({ start }) => {
    const [gone, back] = [unique("gone"), unique("back")];
    const world = await startEverywhere(start);
    const calls = (text) =>
      calling(["remember", { fact: text }], ["schedule", { action: "remind", when: "in 99d", text }]);
    await world.ask(world.slack.mention(calls(gone), { workspace: "T1" }));
    await world.ask(world.slack.mention(calls(back), { workspace: "T10" }));
    for (const id of ["T1", "T10"]) await setInstalled(world.stores.db, world.id, "slack", id, false);
    expect(await listed(world)).toMatchObject([{ stoppedFor: "undeliverable" }, { stoppedFor: "undeliverable" }]);
    expect(await world.instance.bot.store.openLanes(5)).toEqual([]);
    const before = await placesOf(world, back);
    await age(world, 29);
    await complete(world, "POST", "/prune");
    expect(await placesOf(world, gone)).toEqual(before);

    await setInstalled(world.stores.db, world.id, "slack", "T10", true);
    await age(world, 2);
    await complete(world, "POST", "/prune");
    expect(await traces(world, gone)).toEqual({});
    expect(await placesOf(world, `${world.id}/slack/T1/`)).toEqual(["messages"]);
    expect(await placesOf(world, back)).toEqual(before.filter((place) => !["tool_calls", "schedules"].includes(place)));
  });

  test("of a web channel or workspace takes its files along, and nothing else", async ({ start }) => {
    const [inChannel, inGeneral, elsewhere] = [unique("channel"), unique("general"), unique("elsewhere")];
    const world = await startEverywhere(start);
    const [member, outsider] = [await world.join(inGeneral), await world.join("Other", { workspaceId: "main2" })];
    const { id } = await member.call("POST", `${member.workspace}/channels`, { name: inChannel, type: "general" });
    for (const [client, text, channel] of [
      [member, inChannel, `${member.workspace}/channels/${id}`],
      [member, inGeneral],
      [outsider, elsewhere],
    ]) {
      const fileIds = [await client.upload("a.txt", "text/plain", new TextEncoder().encode(text), channel)];
      await client.say(text, { fileIds }, channel);
    }
    await world.idle();
    const before = await traces(world, elsewhere);
    const channel = { kind: "conversation", subject: `${world.id}/web/main/${id}` };
    await until(async () => (await eraseOnce(world.instance.bot, channel)).done);
    expect(await traces(world, inChannel)).toEqual({});
    expect(await placesOf(world, inGeneral)).toContain("files");
    await complete(world, "DELETE", "/workspaces/web:main/data");
    // A person's limits span workspaces, and end with their window.
    expect(await placesOf(world, inGeneral, member.id)).toEqual(["budgets"]);
    expect(await traces(world, elsewhere)).toEqual(before);
  });
});

test("many rows are erased in steps, and pruning finishes an erasure that was left", async ({ start }) => {
  const [secret, user] = [unique("secret"), someone()];
  const world = await startEverywhere(start);
  const asked = world.slack.mention(`=${secret}`, { user });
  await world.ask(asked);
  await world.rows(sql`insert into threadline.messages (key, conversation_id, lane_id, audience, turn_id, position, role, author, text)
    select key || n, conversation_id, lane_id, audience, turn_id, n, 'context', author, ${`=${secret}`} || repeat(' ', 1500)
    from threadline.messages, generate_series(1, 2000) n where author->>'userId' = ${user}`);
  const csv = await (
    await world.post(adminRequest("http://bot", "GET", `/people/slack:${user}/export?format=csv`))
  ).text();
  expect(csv.split(`,'=${secret}`)).toHaveLength(2001);

  let steps = 1;
  const person = { kind: "person", subject: `slack:${user}` };
  expect(await goOnErasing(world.instance.bot, person, () => steps-- > 0)).toMatchObject({ done: false });
  await world.start();
  await complete(world, "POST", "/prune");
  expect(await traces(world, secret, user)).toEqual({});
  expect(await world.ask(world.slack.reply(asked, "Hello", { user: STRANGER.slack, mention: true }))).toHaveLength(2);
});
