import { sql } from "drizzle-orm";
import { describe, expect } from "vitest";
import { makeJobDue } from "../../testing/kit/outside.ts";
import { adminRequest, SCHEDULING } from "../schedules/support.ts";
import { building, PUBLIC, posting } from "../support/jobs.ts";
import { AS_APPROVER, calls, callThenReport, openCards, ROLE, recorded, STRANGER } from "../support/tools.ts";
import { PLATFORMS, test, until } from "../support/world.ts";

async function waiting(start, name, { build = building(), tools = {}, agent, as, env = PUBLIC, ...options } = {}) {
  const world = await start({ agent: { tools: { build: build.tool, ...tools }, ...agent }, env, ...options });
  world.model.script = callThenReport(calls("build", { order: "A" }));
  const sent = world[name].mention("Please call it", as);
  await world.ask(sent);
  async function finish(body, headers, url = build.urls.at(-1)) {
    const response = await world.post(posting(url, body, headers));
    await world.idle();
    return response.status;
  }
  return { world, platform: world[name], sent, finish, texts: () => world.texts(sent), ...build };
}

describe.concurrent.each(PLATFORMS)("%s", (name) => {
  test("the thread stays usable, and the first body is the result, also after a deploy", async ({ start }) => {
    const { world, platform, sent, finish, texts, runs, urls } = await waiting(start, name);
    expect(texts().filter(Boolean)).toEqual([expect.stringMatching(/Waiting for build[\s\S]*60 minutes/)]);
    expect(world.instance.bot.turns.countRunning()).toBe(0);
    expect((await world.instance.bot.store.openLanes(1))[0].dueInMs).toBeGreaterThan(3_500_000);
    await world.ask(platform.reply(sent, `Anything new at ${urls[0]}?`));
    expect(world.lastPrompt()).toContain("/api/jobs/[hidden]?");
    expect([texts().at(-1), world.lastPrompt()]).toEqual([
      "Just talk.",
      expect.stringContaining("I have started build"),
    ]);

    await world.instance.stop(0);
    await world.start();
    const body = '{"id":1200000000000000009}';
    expect((await Promise.all([finish(body), finish(body)])).sort()).toEqual([202, 410]);
    expect(texts().filter(Boolean)).toEqual([
      expect.stringContaining("Its result has come"),
      "Just talk.",
      `Result: ${body}`,
    ]);
    expect([runs.length, await finish("again"), await world.instance.bot.store.openLanes(1)]).toEqual([1, 410, []]);
    expect(
      await world.rows(sql`select result from threadline.jobs where conversation_id like ${`${world.id}/%`}`),
    ).toEqual([{ result: null }]);
  });

  test("an approved call may make a job, and the next call needs an approval of its own", async ({ start }) => {
    const build = building({ needsApproval: true });
    const { world, platform, sent, finish, texts, runs } = await waiting(start, name, { build });
    await world.ask(platform.click(openCards(platform, sent)[0], "Approve", AS_APPROVER[name]));
    world.model.script = calls("build", { order: "A" });
    await finish("passed");
    expect(texts().filter(Boolean)).toEqual(
      ["Approved by", "Its result has come", "Run build?"].map((text) => expect.stringContaining(text)),
    );
    expect(runs).toHaveLength(1);
  });

  test("only the asker's stop withdraws it", async ({ start }) => {
    const { world, platform, sent, finish, texts } = await waiting(start, name);
    await world.ask(platform.reply(sent, "stop", { user: STRANGER[name], mention: true }));
    expect(texts().at(-1)).toBe("Only the person who asked can stop what waits here.");
    await world.ask(platform.reply(sent, "stop"));
    expect(texts().join()).toMatch(/Withdrawn[\s\S]*Stopped/);
    expect([await finish("late"), world.model.calls.length]).toEqual([410, 1]);
  });

  test("the asker's access is judged again", async ({ start }) => {
    const { world, platform, finish, texts } = await waiting(start, name);
    await world.instance.stop(0);
    await world.start({ access: { deny: { users: [platform.userId] } } });
    await finish("passed");
    expect([await world.statuses(), world.model.calls.length]).toEqual([["waiting", "refused"], 1]);
    expect(texts().join()).toMatch(/Withdrawn[\s\S]*Reference/);
  });
});

describe.concurrent("a job", () => {
  test("goes on with the roles that the asker has by then", async ({ start }) => {
    const { world, platform, finish } = await waiting(start, "discord", {
      tools: { refund: recorded().tool },
      agent: { toolRules: { refund: { roles: [ROLE.discord] } } },
      as: { roles: [ROLE.discord] },
    });
    platform.join(platform.userId, { roles: [] });
    await finish("passed");
    const offers = world.model.calls.map(({ body }) => body.tools.some((each) => each.function.name === "refund"));
    expect(offers).toEqual([true, false]);
  });

  test("takes a result that comes before its tool returns, and no copy of its address gets out", async ({ start }) => {
    const ended = [];
    const build = building({}, async (job, { thread, attach, bot }) => {
      await world.post(posting(job.url, JSON.stringify({ callback: job.url, encoded: encodeURIComponent(job.url) })));
      await thread.post(`Posted ${job.url}`);
      await thread.post(ReadableStream.from(`Streamed ${job.url} out`));
      await thread.whisper(job.url);
      await attach({ name: "log.txt", mimeType: "text/plain", data: new TextEncoder().encode(job.url) });
      bot.log.warn("Started", { url: job.url });
      return job;
    });
    const echo = recorded({}, ({ order }) => {
      if (order === "throw") throw new Error(`No answer from ${build.urls[0]}`, { cause: new Error(build.urls[0]) });
      return { builds: [{ callback: new URL(build.urls[0]) }] };
    });
    const onToolExecutionEnd = ({ toolOutput: { output, error } }) =>
      ended.push(output, error?.stack, error?.cause?.message);
    const world = await start({
      agent: { tools: { build: build.tool, echo: echo.tool }, onToolExecutionEnd },
      env: PUBLIC,
    });
    const steps = [calls("build", { order: "A" }), calls("echo", { order: "return" }, { order: "throw" })];
    world.model.script = (call, index) => steps[index] ?? callThenReport()(call);
    const texts = await world.ask(world.slack.mention("Go"));

    expect(texts.at(-1).match(/\[hidden]/g)).toHaveLength(4);
    expect(texts).toContain("Streamed https://bot.test/api/jobs/[hidden] out");
    const tables = ["messages", "turns", "tool_calls", "requests", "jobs"].map((table) =>
      world.rows(sql`select * from ${sql.raw(`threadline.${table}`)} where conversation_id like ${`${world.id}/%`}`),
    );
    const files = world.slack
      .messages()
      .flatMap((message) => message.files.map(({ data }) => new TextDecoder().decode(data)));
    expect(files).toHaveLength(1);
    const everything = [world.model.calls, world.slack.calls, world.logs, files, ended, await Promise.all(tables)];
    expect(JSON.stringify(everything)).not.toContain(build.urls[0].slice(-60, -40));
  });

  test("that times out is told to the model, and is not started again unasked", async ({ start }) => {
    const { world, platform, sent, finish, texts, urls, runs } = await waiting(start, "discord");
    world.model.script = calls("build", { order: "A" });
    await makeJobDue(world.stores.db, urls[0]);
    await world.instance.bot.wake(world.instance.host);
    expect(await finish("late")).toBe(410);
    expect(world.lastPrompt()).toContain("The job timed out");
    expect([texts()[0], runs.length, openCards(platform, sent).length]).toEqual([
      expect.stringContaining("Timed out"),
      1,
      1,
    ]);
  });

  test("of a delegate gives its result to the tool's toModelOutput", async ({ start }) => {
    const build = building({ toModelOutput: ({ output }) => ({ type: "text", value: `It ${output.state}` }) });
    const agents = { lead: { agents: ["builder"] }, builder: { tools: { build: build.tool } } };
    const world = await start({ bot: { agents }, env: PUBLIC });
    const steps = [calls("ask_builder", { task: "Build" }), calls("build", { order: "A" })];
    world.model.script = (call, index) => steps[index] ?? callThenReport()(call);
    const sent = world.slack.dm("Go");
    await world.ask(sent);
    await world.post(posting(build.urls[0], '{"state":"passed"}'));
    await world.idle();
    expect(world.texts(sent).at(-1)).toContain("Result: Result: It passed");
  });

  test.for(["deletes their question", "is erased"])("ends when its asker %s", async (how, { start }) => {
    const { world, platform, sent, finish } = await waiting(start, "discord", { env: { ...PUBLIC, ...SCHEDULING } });
    const erase = () => world.post(adminRequest(PUBLIC.PUBLIC_URL, "DELETE", `/people/discord:${platform.userId}`, {}));
    if (how === "is erased") await until(async () => (await (await erase()).json()).done);
    else await world.ask(platform.remove(sent));
    expect([await finish("late"), world.model.calls.length]).toEqual([how === "is erased" ? 404 : 410, 1]);
  });

  test("reports through a command's response URL where the bot is not a member", async ({ start }) => {
    const build = building();
    const world = await start({ agent: { tools: { build: build.tool } }, env: PUBLIC });
    world.model.script = callThenReport(calls("build", { order: "A" }));
    world.slack.disturb(({ name }) => (name.startsWith("chat.") ? { error: "not_in_channel" } : undefined));
    const sent = world.slack.command("call it");
    await world.ask(sent);
    await world.post(posting(build.urls[0], "passed"));
    await world.idle();
    expect(world.texts(sent).at(-1)).toBe("Result: passed");
    const kept = sql`select from threadline.messages where place ? 'secret' and key like ${`${world.id}/%`}`;
    expect(await world.rows(kept)).toEqual([]);
  });

  test("on Discord answers a private command where only its asker sees it", async ({ start }) => {
    const build = building();
    const world = await start({ agent: { tools: { build: build.tool } }, env: PUBLIC });
    const { discord } = world;
    world.model.script = callThenReport(calls("build", { order: "A" }));
    await world.ask(discord.command("call it", { private: true }));
    await world.post(posting(build.urls[0], "passed"));
    await world.idle();
    const results = discord.messages().filter(({ text }) => text.includes("Result"));
    expect(results).toMatchObject([{ channel: discord.dmChannelId }]);
  });

  test("refuses bad bodies without being spent, and addresses that are not its own", async ({ start }) => {
    const { world, finish, texts, urls } = await waiting(start, "slack");
    expect([
      await finish("{", { "content-type": "application/json" }),
      await finish(new Uint8Array([0x1f, 0x8b, 0xff])),
      await finish("x".repeat(1024 * 1024 + 1)),
      await finish("", {}, `${urls[0].slice(0, -8)}00000000`),
      await finish("", {}, "/api/jobs/guess"),
      (await world.post(new Request(urls[0]))).status,
    ]).toEqual([400, 400, 413, 404, 404, 405]);
    expect([await finish("a\0b"), texts().at(-1)]).toEqual([202, "Result: ab"]);
  });

  test.for([
    ["returns something else", building({}, () => "cached"), PUBLIC, "cached"],
    ["throws", building({}, () => Promise.reject(new Error("No runner"))), PUBLIC, "No runner"],
    ["asks for no time", building({ timeoutMs: Number.NaN }), PUBLIC, "timeoutMs must be"],
    ["has no address to give", building(), {}, "PUBLIC_URL"],
  ])("is not waited for when its tool %s", async ([, build, env, result], { start }) => {
    const { world, finish, texts, urls } = await waiting(start, "slack", { build, env });
    expect([texts().at(-1), await world.statuses()]).toEqual([expect.stringContaining(result), ["answered"]]);
    if (urls.length) expect(await finish("late")).toBe(410);
  });
});
