import { defineBot } from "threadline";
import { discord } from "threadline/discord";
import { slack } from "threadline/slack";
import { describe, expect, onTestFinished, test } from "vitest";
import { tryLive } from "../../cli/doctor/live/index.ts";
import { readEnvironment } from "../../lib/config/environment.ts";
import { serveFakes } from "../support/serve-fakes.ts";
import { config, createProject } from "./support.ts";

const STEPS = ["read", "post", "thread", "edit", "find", "stream", "long text", "card", "upload", "react", "delete"];
const bot = defineBot({
  agents: { helper: { tools: () => ({}) } },
  channels: { adapters: { slack: slack(), discord: discord() } },
});

async function setUp(name) {
  const fakes = await serveFakes();
  onTestFinished(fakes.close);
  const platform = fakes[name];
  platform.say("Good morning");
  async function live(channel = platform.channelId) {
    const findings = await tryLive(
      { bot, environment: readEnvironment({ ...fakes.env, NODE_ENV: "development" }) },
      channel,
    );
    return findings.map(
      ({ check, status, message }) => `${status} ${check.split(": ")[1]}${status === "ok" ? "" : `: ${message}`}`,
    );
  }
  const faults = async (channel?) => (await live(channel)).filter((line) => !line.startsWith("ok"));
  return { fakes, platform, live, faults, left: () => platform.messages().map(({ text }) => text) };
}

describe.each(["slack", "discord"])("on %s", (name) => {
  test("each thing is tried, and nothing is left", async () => {
    const { live, left, platform } = await setUp(name);
    expect(await live()).toEqual(STEPS.map((step) => `ok ${step}`));
    expect(left()).toEqual(["Good morning"]);
    expect(platform.calls.some((call) => /startStream|threads$/.test(call.name))).toBe(true);
  });

  test("a refusal is named, and the rest is still tried and cleaned up", async () => {
    const { platform, faults, left } = await setUp(name);
    const refusal = name === "slack" ? { error: "missing_scope" } : { status: 403, code: 50013 };
    platform.disturb((call) => (call.name.includes("reactions") ? refusal : undefined));
    expect(await faults()).toEqual([expect.stringMatching(/^fail react: .*Reactions fail/)]);
    expect(left()).toEqual(["Good morning"]);
  });

  test("a platform that cuts long text without a word is found out", async () => {
    const { platform, faults } = await setUp(name);
    platform.disturb(({ args }) => {
      if (args.content?.length > 1000) args.content = args.content.slice(1000);
      for (const chunk of args.chunks ?? []) chunk.text &&= chunk.text.slice(0, 500);
    });
    expect(await faults()).toEqual([expect.stringMatching(/^fail long text: It reads back as other words/)]);
  });

  test("messages that cannot be deleted are a fault", async () => {
    const { platform, faults } = await setUp(name);
    const refusal = name === "slack" ? { error: "cant_delete_message" } : { status: 403, code: 50013 };
    platform.disturb((call) => (/^chat.delete|^DELETE .*:message$/.test(call.name) ? refusal : undefined));
    expect(await faults()).toEqual([expect.stringMatching(/^fail delete: .*Please delete/)]);
  });

  test("in a channel that is out of reach, nothing is written", async () => {
    const { faults, left } = await setUp(name);
    expect(await faults(`${name}:nowhere`)).toEqual([expect.stringMatching(/^fail read: /)]);
    expect(left()).toEqual(["Good morning"]);
  });
});

test("the command adds the trials to its findings, and names a wrong adapter", async () => {
  const { fakes, platform } = await setUp("discord");
  const project = await createProject({ "bot.config.ts": config() });
  const { stdout } = await project.run(["doctor", "--live", platform.channelId], fakes.env);
  expect(stdout).toMatch(/^skip +Discord: upload .*\n.*\nok +Discord: delete/m);
  expect(stdout).toMatch(/^ok +Discord +The token is good for Threadline/m);
  expect(stdout).not.toMatch(/^FAIL +Discord/m);
  const wrong = await project.run(["doctor", "--live", "teams:1"], fakes.env);
  expect([wrong.code, wrong.stderr]).toEqual([2, expect.stringContaining("slack, discord")]);
});
