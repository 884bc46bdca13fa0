import { existsSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { slack } from "threadline/slack";
import { web } from "threadline/web";
import { expect } from "vitest";
import { freePort } from "../support/free-port.ts";
import { recorded } from "../support/tools.ts";
import { test as base, until } from "../support/world.ts";
import { ADMIN_TOKEN, webClient } from "../web/client.ts";
import { createProject, serveOnLoopback } from "./support.ts";

const ESCAPES = "\x1b[2J\x1b]0;title\x07\x9b31m";

/** Gives a test a bot on a loopback port, and the command with `--url` for it, in a folder with no configuration. */
const test = base.extend({
  async bot({ start }, use) {
    const world = await start({
      env: { ADMIN_TOKEN },
      agent: { tools: { refund: recorded({}).tool } },
      channels: { adapters: { slack: slack(), web: web() } },
    });
    const url = await serveOnLoopback(world.instance.app.fetch);
    const project = await createProject({ ".env": `ADMIN_TOKEN=${ADMIN_TOKEN}` });
    const run = (...args) => project.run([...args, "--url", url]);
    const json = (...args) => project.json([...args, "--url", url]);
    await use({ world, url, project, run, json, person: `slack:${world.slack.userId}` });
  },
});

test("why tells an answered message's story without its escapes, and resend needs no model", async ({ bot }) => {
  const { world, run, json } = bot;
  const sent = world.slack.mention(`Hello ${ESCAPES}\nANSWERED  forged`);
  await world.ask(sent);
  const { code, stdout } = await run("why", world.slack.linkTo(sent));
  expect(code).toBe(0);
  expect(stdout.match(/^ANSWERED/gm)).toHaveLength(1);
  expect(stdout).toContain("Hello \\u001b[2J");
  expect(stdout.replaceAll("\n", "")).not.toMatch(/\p{Cc}/u);
  expect(stdout).toMatch(/^ +\+[\d.]+ m?s +model .*10 tokens in/m);
  expect(stdout).toMatch(/ delivery /);

  const [, reference] = /threadline resend (\w+)/.exec(stdout);
  expect(await json("resend", reference)).toMatchObject({ code: 0, data: { isRepeat: false } });
  await until(() => world.texts(sent).length === 2);
  expect(world.model.calls).toHaveLength(1);
});

test("why explains an ignored and a failed message, which resend runs again", async ({ bot }) => {
  const { world, run, json } = bot;
  const chatter = world.slack.say("Lunch?");
  await world.ask(chatter);
  expect((await run("why", world.slack.linkTo(chatter))).stdout).toMatch(/^IGNORED .*mention/);

  world.model.script = { status: 401 };
  const sent = world.slack.mention("Hi");
  await world.ask(sent);
  const { outcome, summary, turns } = (await json("why", world.slack.linkTo(sent))).data;
  expect(outcome).toBe("failed");
  expect(summary.match(/HTTP 401/g)).toHaveLength(1);
  expect(summary).toMatch(/\. The provider refuses its key/);
  expect((await run("resend", turns[0].reference)).code).toBe(1);
  world.model.script = { text: "Now it works." };
  expect((await run("resend", world.slack.linkTo(sent), "--rerun")).code).toBe(0);
  await until(() => world.texts(sent).includes("Now it works."));

  expect(await json("why", "0123456789ab")).toMatchObject({ code: 3, data: { outcome: "unknown" } });
  expect((await run("resend", "0123456789ab")).code).toBe(3);
  expect((await run("resend", world.slack.linkTo(chatter))).code).toBe(3);
});

test("replay sets old and new answers side by side, and goes on past a turn that it cannot replay", async ({ bot }) => {
  const { world, project, run, json } = bot;
  const [sent, dm] = [world.slack.mention("When do you open?"), world.slack.dm("Hi")];
  for (const each of [sent, dm]) await world.ask(each);
  const links = [dm, sent].map((each) => world.slack.linkTo(each));
  world.model.script = ({ prompt }) => ({ text: prompt.includes("Öffnet um 9") ? `At nine. ${ESCAPES}` : "Sometime." });
  writeFileSync(join(project.folder, "draft.txt"), "\ufeffÖffnet um 9.\r\n", "utf16le");

  const { code, stdout } = await run("replay", ...links, "--file", "draft.txt");
  expect(code).toBe(1);
  expect(stdout).toMatch(/was not replayed: A DM cannot be replayed[\s\S]*> When do you open\?\nOLD .* │ NEW /);
  expect(stdout).toMatch(/^This is the fake model's answer\. +│ At nine\. \\u001b/m);
  expect(await json("replay", links[1], "--instructions", "Be vague.")).toMatchObject({
    code: 0,
    data: { replays: [{ new: { text: "Sometime." } }] },
  });
  for (const wrong of [
    ["--model", "none"],
    ["--file", "missing.txt"],
  ])
    expect((await run("replay", links[1], ...wrong)).code).toBe(2);
  expect([world.texts(sent).length, world.model.calls.length]).toEqual([1, 4]);
});

test("pause stops turns or a tool until it is undone, and why names it", async ({ bot }) => {
  const { world, run, json } = bot;
  expect((await run("pause")).stdout).toContain("All turns are paused");
  const sent = world.slack.mention("Hi");
  await world.ask(sent);
  expect(world.model.calls).toEqual([]);
  expect((await run("why", world.slack.linkTo(sent))).stdout).toMatch(/^REFUSED .*paused/);

  expect(await json("pause", "--tool", "shop_*")).toMatchObject({
    data: { turns: true, tools: ["shop_*"], warning: expect.stringContaining("shop_* matches none") },
  });
  expect((await json("pause", "--tool", "ref*")).data).toEqual({ turns: true, tools: ["ref*", "shop_*"] });
  await run("pause", "--tool", "ref*", "--undo");
  expect((await json("pause", "--undo")).data).toEqual({ turns: false, tools: ["shop_*"] });
  expect((await run("pause", "--status")).stdout).toBe("Turns are running.\nPaused tools: shop_*\n");
  await world.ask(world.slack.mention("Again"));
  expect(world.model.calls).toHaveLength(1);
});

test("export writes a person's data, never over a file, and erase removes it only when told to", async ({ bot }) => {
  const { world, project, run, json, person } = bot;
  await world.ask(world.slack.mention(`My marker ${ESCAPES}`));
  const exported = await run("export", person);
  expect(JSON.stringify(JSON.parse(exported.stdout))).toContain(JSON.stringify(`My marker ${ESCAPES}`).slice(1, -1));
  expect(exported.stdout.replaceAll("\n", "")).not.toMatch(/\p{Cc}/u);

  const { data } = await json("export", person, "--out", "person.csv");
  expect(statSync(join(project.folder, "person.csv"))).toMatchObject({ size: data.bytes, mode: 0o100600 });
  expect(data.format).toBe("csv");
  expect(await run("export", person, "--out", "person.csv")).toMatchObject({
    code: 1,
    stderr: "person.csv exists already.\n",
  });
  for (const format of ["json", "csv"]) {
    expect((await run("export", person, "--format", format)).stderr).not.toContain("Nothing is stored");
    expect((await run("export", person.toLowerCase(), "--format", format)).stderr).toContain("Nothing is stored");
  }
  expect(project.read("person.csv")).toContain("My marker");

  expect(await run("erase", person)).toMatchObject({ code: 2, stderr: expect.stringContaining("--yes") });
  expect((await run("export", person)).stdout).toContain("My marker");
  expect((await run("erase", person.toLowerCase(), "--yes")).stdout).toMatch(/^No message of/);
  expect(await run("erase", "slack:@someone", "--yes")).toMatchObject({
    stderr: expect.stringContaining("A name will not do"),
  });
  expect(await run("erase", person, "--yes")).toMatchObject({ code: 0, stdout: `Erased ${person}.\n` });
  expect(await run("export", person)).toMatchObject({ code: 0, stdout: expect.not.stringContaining("My marker") });
});

test.skipIf(process.platform !== "linux")("on a terminal erase asks, and Enter means no", async ({ bot }) => {
  const { world, project, url, run, person } = bot;
  await world.ask(world.slack.mention("My marker"));
  for (const [key, code] of [
    ["\r", 130],
    ["y", 0],
  ]) {
    const { output, stdin, done } = project.onTerminal(["erase", person, "--url", url]);
    await until(() => output.stdout.includes("cannot be undone"));
    stdin.write(key);
    expect((await done).code).toBe(code);
    expect((await run("export", person)).stdout.includes("My marker")).toBe(code !== 0);
  }
});

test("an invite link lets someone join, and a key calls the web API", async ({ bot }) => {
  const send = (path, init) => fetch(bot.url + path, init);
  const link = (await bot.run("invite", "--workspace", "ops", "--role", "member", "--uses", "1")).stdout.trim();
  const joined = await webClient(send, {}).call("POST", "/api/web/join", { invite: link.split("=")[1], name: "Guest" });
  expect(joined.workspaces).toMatchObject([{ id: "ops", role: "member" }]);

  const again = (await bot.run("invite", "--workspace", "ops", "--as", "guest")).stdout.trim();
  expect(await webClient(send, {}).call("POST", "/api/web/join", { invite: again.split("=")[1] })).toEqual(joined);
  expect((await bot.run("invite", "--workspace", "ops", "--as", "Nobody")).stderr).toContain(joined.user.id);
  expect((await bot.run("invite", "--workspace", "ops", "--name", "Other")).stderr).toMatch(
    /keeps its name: ops.*one person join as an admin/s,
  );

  const key = (await bot.run("invite", "--key", "Release script")).stdout.trim();
  const session = await webClient(send, { authorization: `Bearer ${key}` }).call("GET", "/api/web/session");
  expect(session.user.name).toBe("Release script");
});

test("invite says how to turn web chat on", async ({ start }) => {
  const url = await serveOnLoopback((await start({ env: { ADMIN_TOKEN } })).instance.app.fetch);
  const project = await createProject({ ".env": `ADMIN_TOKEN=${ADMIN_TOKEN}` });
  const error = expect.stringContaining("Web chat is off. Add web()");
  expect(await project.json(["invite", "--url", url])).toMatchObject({ code: 3, data: { error } });
});

test("the token goes only where it is safe, and each failure has its exit code", async ({ bot }) => {
  const { project, url } = bot;
  const pause = (address, env) => project.json(["pause", "--url", address], env);
  const failure = (code, said) => ({ code, data: { error: expect.stringContaining(said) } });
  const heard = [];
  const elsewhere = await serveOnLoopback((request) => Response.json(heard.push(request.url)));
  const moved = await serveOnLoopback(() => Response.redirect(elsewhere, 307));

  expect(await pause("http://bot.example.com")).toMatchObject(failure(2, "plain http"));
  expect(await pause(moved)).toMatchObject(failure(4, `redirects to ${elsewhere}`));
  expect(heard).toEqual([]);
  expect(await pause(url, { ADMIN_TOKEN: "another-long-token" })).toMatchObject(failure(1, "refuses ADMIN_TOKEN"));
  expect(await pause(`http://127.0.0.1:${await freePort()}`)).toMatchObject(failure(4, "ECONNREFUSED"));
});

test("an export that breaks off leaves no file", async () => {
  const project = await createProject({ ".env": `ADMIN_TOKEN=${ADMIN_TOKEN}` });
  const url = await serveOnLoopback((_, { outgoing }) => {
    outgoing.write("[", () => outgoing.destroy());
    return new Promise(() => {});
  });
  const { code, stderr } = await project.run(["export", "slack:U1", "--out", "person.json", "--url", url]);
  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining("broke off") });
  expect(existsSync(join(project.folder, "person.json"))).toBe(false);
});
