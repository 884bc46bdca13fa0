import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { serveGateway } from "../support/gateway-server.ts";
import { serveFakes } from "../support/serve-fakes.ts";
import { until } from "../support/world.ts";
import { webClient } from "../web/client.ts";
import { config, createProject, envFile } from "./support.ts";

const CONFIG = config({
  top: 'import { manner } from "./manner.ts";',
  options: "agents: { helper: { instructions: manner } }",
});
const manner = (word) => `export const manner = "Be ${word}. " + process.env.MOTTO;`;

function startDev(project) {
  const dev = project.start(["dev", "--port", "0", "--json"]);
  let seen = 0;
  const events = () => dev.output.stdout.split("\n").slice(0, -1);
  return { ...dev, next: async () => JSON.parse(await until(() => events()[seen] && events()[seen++], 90_000)) };
}

test("dev reloads on each kind of edit, and outlives one with an error", { timeout: 240_000 }, async () => {
  const fakes = await serveFakes();
  onTestFinished(fakes.close);
  const env = { ...fakes.slack.env, ...fakes.model.env };
  const files = { "bot.config.ts": CONFIG, "manner.ts": manner("brief"), ".env": envFile({ ...env, MOTTO: "One" }) };
  const project = await createProject(files);
  const dev = startDev(project);
  const { event, url, playground } = await dev.next();
  expect(event).toBe("ready");
  expect((await fetch(playground)).status).toBe(200);
  expect((await fetch(`${url}/threadline/playground.js`)).status).toBe(200);

  async function ask() {
    const mention = fakes.slack.mention("Hi");
    await fakes.send(url, mention);
    await until(() => fakes.slack.botMessages(mention).length);
    return JSON.stringify(fakes.model.calls.at(-1).body);
  }
  async function save(file, text) {
    project.write(file, text);
    return dev.next();
  }

  expect(await save("manner.ts", "export const = ")).toEqual({
    event: "error",
    error: expect.stringMatching(/^manner.ts:1:/),
  });
  expect(await ask()).toContain("Be brief. One");
  expect(await save("manner.ts", manner("kind"))).toMatchObject({ event: "reloaded", url });
  expect((await save(".env", envFile({ ...env, LOG_LEVEL: "loud" }))).error).toContain("LOG_LEVEL");
  expect((await save(".env", envFile({ ...env, MOTTO: "Two" }))).event).toBe("reloaded");
  const before = await ask();
  expect(before).toContain("Be kind. Two");
  expect(before).not.toContain("search_knowledge");
  expect((await save("knowledge/returns.md", "# Returns\n\nWithin 30 days.")).event).toBe("reloaded");
  expect(await ask()).toContain("search_knowledge");

  expect((await dev.stop("SIGINT")).code).toBe(0);
  expect(["owner.pid", "dev.json"].filter((file) => existsSync(join(project.folder, ".threadline", file)))).toEqual([]);
});

test("a first start that fails ends dev, and says why", async () => {
  const project = await createProject({ "bot.config.ts": config({ options: "agnets: {}" }) });
  const error = "agnets is not a supported option.";
  expect(await project.json(["dev"])).toMatchObject({ code: 1, data: { error } });
});

test("dev serves Socket Mode and web chat, and commands reach its database", { timeout: 180_000 }, async () => {
  const fakes = await serveFakes();
  const socket = await serveGateway({ gateway: fakes.slack.socket });
  onTestFinished(() => socket.close().then(fakes.close));
  const project = await createProject({ "bot.config.ts": config(), ".env": envFile(fakes.slack.socketEnv) });
  const dev = project.start(["dev", "--port", "0"]);
  const [, url] = await until(() => /Playground: \S+\nWeb chat: +(\S+)\/chat\n/.exec(dev.output.stdout), 90_000);

  const chat = webClient((path, init) => fetch(url + path, init), {}, "local");
  await chat.call("GET", `${chat.workspace}/channels`);
  await chat.say("Please export order 7");
  await expect
    .poll(async () => (await chat.entries()).at(-1).text, { timeout: 20_000 })
    .toContain("Order 7 is in the file");

  await until(() => fakes.slack.socket.connections());
  const mention = fakes.slack.mention("Hi");
  await fakes.slack.socket.deliver(mention);
  const answers = () => fakes.slack.botMessages(mention).filter(({ text }) => text.includes("AI Gateway work too"));
  await until(() => answers().length);

  // Without ADMIN_TOKEN, only the command is let in.
  expect((await fetch(`${url}/api/admin/pauses`)).status).toBe(404);
  expect((await fetch(`${url}/dev/bot/api/admin/pauses`)).status).toBe(401);
  const paused = await project.json(["pause", "--playground"]);
  expect(paused).toMatchObject({ data: { turns: true }, stderr: expect.stringContaining(url) });
  expect((await project.json(["pause", "--status"])).data.turns).toBe(false);
  const { turns } = (await project.json(["why", fakes.slack.linkTo(mention)])).data;
  await dev.stop();

  const resent = await project.run(["resend", turns[0].reference]);
  expect(resent).toMatchObject({ code: 0, stderr: expect.stringContaining("Using the embedded database") });
  expect(answers()).toHaveLength(2);
});
