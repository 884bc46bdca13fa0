import { expect, onTestFinished, test } from "vitest";
import { ADMIN_TOKEN } from "../observe/support.ts";
import { until } from "../support/world.ts";
import { openWorkerWorld } from "./support/cloudflare-world.ts";

const ANSWER = "This is the fake model's answer.";

test("on workerd, a failed turn is alerted, explained, run again and resent, and settings hold", async () => {
  const channel = "C0ALERTS";
  const world = await openWorkerWorld({ env: { ADMIN_TOKEN, ALERT_CHANNEL: `slack:${channel}` } });
  onTestFinished(world.close);
  const { slack, model, worker } = world;
  const admin = async (method, path, body?) =>
    (
      await fetch(`${worker.url}/api/admin${path}`, {
        method,
        body,
        headers: { authorization: `Bearer ${ADMIN_TOKEN}` },
      })
    ).json();
  slack.say("This channel is for alerts", { channel });

  model.script = (_, index) => (index ? {} : { status: 401 });
  const sent = slack.mention("Hi");
  const story = () => admin("GET", `/why?q=${encodeURIComponent(slack.linkTo(sent))}`);
  await world.send(sent);
  const alert = await until(() => slack.botMessages(channel)[0]);
  const [{ reference }] = (await story()).turns;
  expect(alert.text).toContain(reference);

  await admin("POST", `/turns/${reference}/rerun`);
  await world.turnsEnded(2);
  await admin("POST", `/turns/${(await story()).turns[1].reference}/resend`);
  await world.turnsEnded(3);
  expect(slack.botMessages(sent).map(({ text }) => text)).toEqual([expect.stringContaining(reference), ANSWER, ANSWER]);
  expect([model.calls.length, worker.violations()]).toEqual([2, []]);

  const settings = JSON.stringify({ autoRespond: true, instructions: "Answer in French." });
  await admin("PUT", `/settings/channels/slack:${slack.channelId}`, settings);
  await world.send(slack.say("Anyone?"));
  await world.turnsEnded(4);
  expect([model.calls[2].prompt, worker.violations()]).toEqual([expect.stringContaining("Answer in French."), []]);
});
