import { afterEach, beforeEach, describe, expect, it } from "vitest";
import { createPlayground, type Playground } from "../../testing/playground/index.ts";

let playground: Playground;
let webhooks: Request[];

beforeEach(async () => {
  playground = await createPlayground({ notice: "A notice" });
  webhooks = [];
  playground.connect(async (webhook) => {
    webhooks.push(webhook);
    return new Response();
  });
});

afterEach(() => playground.close());

function request(path, { body = undefined, headers = {}, peer = "127.0.0.1" } = {}) {
  const init = {
    method: body === undefined ? "GET" : "POST",
    body: JSON.stringify(body),
    headers: { host: "localhost:3000", "content-type": "application/json", ...headers },
  };
  return playground.routes.request(`/playground${path}`, init, { incoming: { socket: { remoteAddress: peer } } });
}

const hello = { platform: "slack", place: "dm", text: "Hello" };

async function slackDm() {
  const reader = (await request("/events")).body.getReader();
  const { value } = await reader.read();
  await reader.cancel();
  return JSON.parse(new TextDecoder().decode(value).replace("data: ", "")).panes.slack.dm;
}

describe("who may use it", () => {
  it.each([
    { headers: { forwarded: "for=203.0.113.7" } },
    { headers: { "x-forwarded-proto": "https" } },
    { headers: { "x-real-ip": "203.0.113.7" } },
    { headers: { "cf-connecting-ip": "203.0.113.7" } },
    { headers: { via: "1.1 proxy" } },
    { headers: { host: "localhost.example.com" } },
    { headers: { host: "127.0.0.1.example.com" } },
    { peer: "192.0.2.7" },
    { peer: "" },
  ])("refuses %j on every route", async (caller) => {
    const reads = ["", "/", "/files/slack/1/0", "/events"].map((path) => request(path, caller));
    const writes = ["/messages", "/redeliveries"].map((path) => request(path, { ...caller, body: hello }));
    expect((await Promise.all([...reads, ...writes])).map(({ status }) => status)).toEqual(Array(6).fill(403));
    expect(await slackDm()).toEqual([]);
  });

  it.each([
    [{ origin: "https://example.com" }, 403],
    [{ origin: "http://localhost:4000" }, 403],
    [{ origin: "null" }, 403],
    [{ "sec-fetch-site": "same-site" }, 403],
    [{ "content-type": "text/plain" }, 415],
    [{ origin: "http://localhost:3000", "sec-fetch-site": "same-origin" }, 202],
  ])("answers a write with %j with %i", async (headers, status) => {
    expect((await request("/messages", { body: hello, headers })).status).toBe(status);
  });

  it.each(["::1", "::ffff:127.0.0.1"])("serves %s, under a strict content security policy", async (peer) => {
    const response = await request("", { peer, headers: { host: "[::1]:3000" } });
    expect(response.status).toBe(200);
    expect(response.headers.get("content-security-policy")).toContain("default-src 'none'; script-src 'self';");
  });
});

it.each([
  [{ platform: "other" }, 400, "The request is not valid: check its platform."],
  [{ text: " " }, 400, "The request is not valid: check its text."],
  [{ text: "/ask" }, 400, "Write a question after /ask."],
  [{ thread: "1.2" }, 400, "That thread is no longer here."],
  [{ text: "x".repeat(4001) }, 400, "A message can have at most 4000 characters here."],
  [{ text: "x".repeat(30 * 2 ** 20) }, 413, "That message is too long."],
  [{ place: "forum", title: "Help" }, 400, "Only Discord has a forum."],
  [{ platform: "discord", place: "forum" }, 400, "Give the post a title."],
  [{ text: "/ask Read it", files: [{ name: "a", mimeType: "", base64: "" }] }, 400, "Slack's commands take no files."],
])("explains bad input %#", async (change, status, sentence) => {
  const response = await request("/messages", { body: { ...hello, ...change } });
  expect([response.status, await response.text()]).toEqual([status, sentence]);
});

it("encodes typed text as Slack does, shows the bot's mrkdwn, and echoes it", async () => {
  await request("/messages", { body: { ...hello, text: "@Threadline is 1 < 2?" } });
  await expect.poll(() => webhooks).toHaveLength(1);
  const { event, authorizations } = await webhooks[0].json();
  expect(event.text).toBe(`<@${authorizations[0].user_id}> is 1 &lt; 2?`);

  const url = `${playground.env.SLACK_API_URL}chat.postMessage`;
  const text = "*Yes*, `1 &lt; 2`: <https://example.com|proof>";
  const body = new URLSearchParams({ token: playground.env.SLACK_BOT_TOKEN, channel: event.channel, text });
  expect([playground.handles(url), playground.handles("https://slack.com/api/auth.test")]).toEqual([true, false]);
  await playground.platformFetch(new Request(url, { method: "POST", body }));

  expect((await slackDm())[1].root).toMatchObject({
    author: "bot",
    markdown: "**Yes**, `1 < 2`: [proof](https://example.com)",
  });
  await expect.poll(() => webhooks).toHaveLength(2);
  expect((await webhooks[1].json()).event).toMatchObject({ text, user: authorizations[0].user_id });
});

it("sends a file's bytes, as the second person too", async () => {
  const files = [{ name: "a.bin", mimeType: "application/octet-stream", base64: "AP8=" }];
  await request("/messages", { body: { platform: "discord", place: "channel", person: "teammate", text: "", files } });
  await expect.poll(() => webhooks).toHaveLength(1);
  const { author, attachments } = (await webhooks[0].json()).data;
  expect(author.global_name).toContain("Teammate");
  expect([...(await (await playground.platformFetch(new Request(attachments[0].url))).bytes())]).toEqual([0, 255]);
});

it("shows a webhook that was not accepted, until it is sent again", async () => {
  playground.connect(
    async (webhook) => new Response(null, { status: webhook.headers.has("x-slack-retry-num") ? 200 : 503 }),
  );
  await request("/messages", { body: hello });
  await expect.poll(slackDm).toMatchObject([{ root: { problem: "The bot did not accept the webhook (HTTP 503)." } }]);
  await request("/redeliveries", { body: { platform: "slack", id: (await slackDm())[0].root.id } });
  expect((await slackDm())[0].root.problem).toBeUndefined();
});

it("ends its event streams when it is closed", async () => {
  const events = (await request("/events")).text();
  playground.close();
  expect(await events).toContain('"notice":"A notice"');
});
