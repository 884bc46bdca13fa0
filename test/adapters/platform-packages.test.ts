import { parseSlackWebhookBody, verifySlackRequest } from "@chat-adapter/slack/webhook";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { setUp } from "./discord-stage.ts";
import { page, stage, stamp } from "./slack/stage.ts";

const passes = (check) =>
  check.then(
    () => true,
    () => false,
  );

test("a Slack webhook passes just where the Chat SDK's check lets it", async () => {
  const { slack, take } = await stage();
  const body = JSON.stringify({ type: "url_verification", challenge: "é😀" });
  const now = Math.floor(Date.now() / 1000);
  const signed = await slack.sign(body);
  const requests = [
    ...(await Promise.all(
      [now, now - 290, now - 310, now + 310, "x"].map((timestamp) => slack.sign(body, { timestamp })),
    )),
    new Request(signed.url, { method: "POST", headers: signed.headers, body: `${body} ` }),
    new Request(signed.url, { method: "POST", body }),
  ];
  const options = { signingSecret: slack.env.SLACK_SIGNING_SECRET };
  const theirs = await Promise.all(requests.map((each) => passes(verifySlackRequest(each.clone(), options))));
  expect(theirs).toEqual([true, true, false, false, false, false, false]);
  expect(await Promise.all(requests.map((each) => passes(take(each))))).toEqual(theirs);
});

// Slack's own packages have no types for either.
test("a command and a click are read as the Chat SDK reads them", async () => {
  const { slack, adapter, hear } = await stage();
  const mention = slack.mention("Deploy");
  const { place, threadId } = await hear(mention);
  const request = { requestId: "r-1", threadId, buttons: [{ label: "Approve", choice: "yes" }] };
  await adapter.show(place, page({ text: "Sure?", panel: { title: "Sure?", request } }), undefined, stamp);
  for (const sent of [slack.command("Hello"), slack.click(slack.botMessages(mention)[0], "Approve")]) {
    const [webhook] = await sent.webhooks();
    const theirs = parseSlackWebhookBody(await webhook.text(), { headers: webhook.headers });
    const ours = await hear(sent);
    expect(ours).toMatchObject({
      id: theirs.triggerId,
      workspaceId: theirs.teamId,
      channelId: theirs.channelId,
      author: { userId: theirs.userId },
      place: { secret: theirs.responseUrl },
    });
    expect(ours.place.threadTs).toBe(theirs.threadTs);
  }
});

test("plain text turns mrkdwn off in a post, and sends an edit no such argument", async () => {
  const { slack, adapter, hear, argsOf } = await stage();
  const { place } = await hear(slack.dm("Hello"));
  const shown = await adapter.show(place, page({ text: "*a*", plain: true }), undefined, stamp);
  await adapter.show(place, page({ text: "*b*", plain: true }), shown, stamp);
  expect(argsOf("chat.postMessage")).toMatchObject([{ mrkdwn: false }]);
  expect(argsOf("chat.update").map((args) => "mrkdwn" in args)).toEqual([false]);
});

test("a Discord command needs no channel_id, which Discord has deprecated", async () => {
  const { discord, hear } = await setUp();
  const command = await hear(discord.command("Hello", { extra: { channel_id: undefined } }));
  expect(command).toMatchObject({ channelId: discord.channelId, place: { channel: discord.channelId } });
});

test("the adapters start without a heavy package, and no file runs a package of types", async () => {
  const entryPoints = ["adapters/slack", "adapters/discord", "testing/slack", "testing/discord"].map(
    (at) => `${at}/index.ts`,
  );
  const options = { bundle: true, format: "esm", packages: "external", write: false, metafile: true, outdir: "out" };
  const { metafile } = await build({ entryPoints, ...options });
  const imports = Object.values(metafile.inputs).flatMap((file) => file.imports);
  const ofPlatforms = imports.filter(({ path, external }) => external && /slack|discord|^chat$/.test(path));
  expect([...new Set(ofPlatforms.map(({ kind, path }) => `${kind} ${path}`))].sort()).toEqual([
    "dynamic-import @chat-adapter/discord",
    "dynamic-import @chat-adapter/slack/blocks",
    "import-statement @chat-adapter/slack/api",
    "import-statement @chat-adapter/slack/format",
  ]);
});
