import * as fc from "fast-check";
import { expect } from "vitest";
import { discordMessage, toWritten } from "../../adapters/discord/content.ts";
import { NAMED_MARKUP } from "../../adapters/discord/names.ts";
import { bareTextOf, isForOthers } from "../../adapters/discord/normalise.ts";
import { WebhookError } from "../../lib/contract/errors.ts";
import { approval, setUp } from "../adapters/discord-stage.ts";
import { test as onSocket, pass, soon } from "../gateway/stage.ts";
import { test } from "../support/world.ts";
import { eachLongRun, markdown, spoiled } from "./support.ts";

const RUNS = { seed: 5, numRuns: 1000 };

function expectStorable({ id, position, sentAt, text, workspaceId, channelId, threadId }) {
  for (const each of [id, workspaceId, channelId, threadId]) expect(each).toMatch(/./s);
  expect([position, typeof text, Number.isFinite(sentAt)]).toEqual([expect.stringMatching(/^\d+$/), "string", true]);
}

function socketActs(discord) {
  const extra = {
    embeds: [{ title: "A", fields: [{ name: "B", value: "C" }] }],
    components: [
      { components: [{ content: "D <#1> <t:1>" }, { items: [{ media: { proxy_url: "http://127.0.0.1:1/a.png" } }] }] },
    ],
    poll: { question: { text: "F" }, answers: [{ poll_media: { text: "G" } }], results: { answer_counts: [] } },
    message_snapshots: [{ message: { content: "E" } }],
  };
  const root = discord.mention("Hi", { extra, files: [{ name: "a.txt", mimeType: "text/plain", data: "a" }] });
  return [root, discord.edit(root, "Ho"), discord.react(root, "👀"), discord.remove(discord.dm("Oops"))];
}

const requestOf = async (sent) => (await sent.webhooks())[0];

test("a webhook gives a message, nothing or a 400, whatever takes the place of any part of it", async () => {
  const { discord, receive, turn } = await setUp(() => ({ reactions: true }));
  const asked = await turn(discord.dm("Delete it"));
  await asked.show({ panel: approval(asked.question.threadId) });
  const acts = [
    ...socketActs(discord),
    discord.command("Hi", { private: true }),
    discord.askAbout(asked.last()),
    discord.click(asked.last(), "Approve"),
  ];
  const samples = await Promise.all(
    acts.map(async (sent) => {
      const request = await requestOf(sent);
      return { request, payload: await request.json() };
    }),
  );
  const outcomes = { message: 0, nothing: 0, refused: 0 };
  await fc.assert(
    fc.asyncProperty(spoiled(samples), async ({ request: { url, headers }, payload }) => {
      const body = JSON.stringify(payload) ?? "";
      const isForwarded = headers.has("x-discord-gateway-token");
      const request = isForwarded ? new Request(url, { method: "POST", headers, body }) : await discord.sign(body);
      const received = await receive({ webhooks: () => [request] }).catch((error) => {
        if (!(error instanceof WebhookError && error.status === 400)) throw error;
      });
      outcomes[received ? (received.message ? "message" : "nothing") : "refused"]++;
      if (received?.message) expectStorable(received.message);
    }),
    RUNS,
  );
  expect(Math.min(...Object.values(outcomes))).toBeGreaterThan(10);
});

test("a DM and a command give back exactly what was typed, and the names of those that it mentions", async () => {
  const { discord, hear } = await setUp();
  await fc.assert(
    fc.asyncProperty(markdown, async (typed) => {
      // Discord trims a message.
      const text = typed.trim();
      for (const sent of [discord.dm(text), discord.command(text)])
        expect((await hear(sent)).text.replace(NAMED_MARKUP, "$1")).toBe(text);
    }),
    { ...RUNS, numRuns: 100 },
  );
});

onSocket("no spoiled event ends the socket, or holds back the message after it", async ({ stage }) => {
  const { discord, gateway } = stage;
  stage.admits.reactions = true;
  await stage.connect();
  const events = await Promise.all(socketActs(discord).map(async (sent) => (await requestOf(sent)).json()));
  const channel = { id: "77", type: 11, guild_id: discord.guildId, parent_id: discord.channelId, name: "A" };
  const samples = [
    ...events.map(({ type, data }) => ({ name: type.replace("GATEWAY_", ""), payload: data })),
    { name: "THREAD_CREATE", payload: channel },
    { name: "GUILD_CREATE", payload: { id: discord.guildId, channels: [channel], threads: [channel] } },
  ];
  for (const { name, payload } of await fc.sample(spoiled(samples), { ...RUNS, numRuns: 600 })) {
    // The fake reads an event to decide who may see it.
    if (payload && typeof payload === "object") gateway.dispatch(name, payload);
    await pass(1);
  }
  discord.mention("in the channel");
  discord.dm("in private");
  await soon(() => ["in the channel", "in private"].every((text) => stage.texts().includes(text)));
  expect([gateway.identifies, gateway.resumes]).toEqual([1, 0]);
  expect(stage.warnings).toContain("A malformed Discord event was skipped");
  for (const message of stage.delivered) expectStorable(message);
});

test("reading a message is linear", () =>
  eachLongRun(2 ** 19, (content) => {
    expect(content.replace(NAMED_MARKUP, "")).toContain("ω");
    const message = discordMessage.parse({ id: "2", channel_id: "3", author: { id: "4" }, content });
    expect(bareTextOf(`<@1>${toWritten(message, "1").text}`, ["1"])).toContain("ω");
    expect(isForOthers(message, "1")).toBe(false);
  }));
