import { expect, test } from "vitest";
import { page, stage, stamp } from "./stage.ts";

const buttons = [
  { label: "Approve", choice: "yes", tone: "primary" },
  { label: "Deny :x: & <go>", choice: "no" },
];

async function withPanel(ask = (slack) => slack.mention("Deploy"), fields = {}) {
  const world = await stage();
  const sent = ask(world.slack);
  const question = await world.hear(sent);
  const panel = {
    title: "Run deploy?",
    request: { requestId: "r-1", threadId: question.threadId, buttons },
    ...fields,
  };
  const content = page({ text: "Run deploy? <@U1>", plain: true, panel });
  const shown = await world.adapter.show(question.place, content, undefined, stamp);
  return { ...world, sent, question, shown, card: world.slack.botMessages(sent)[0] };
}

test("a panel shows its strings literally and notifies nobody", async () => {
  const fields = { text: "*a* <!channel>", code: '{"to":"<@U1> <!subteam^S1>"}', note: "@here" };
  const { card } = await withPanel(undefined, fields);
  expect(card).toMatchObject({
    text: ["Run deploy?", fields.text, fields.code, fields.note].join("\n"),
    buttons: ["Approve", "Deny :x: & <go>"],
    pinged: false,
    notified: [],
  });
});

test.for([{ plain: true }, { plain: false }, { panel: { title: "Done" } }])(
  "an edit to %o clears buttons",
  async (to) => {
    const { slack, adapter, sent, question, shown } = await withPanel();
    await adapter.show(question.place, page({ text: "Done", ...to }), shown, stamp);
    expect(slack.botMessages(sent)).toMatchObject([{ text: "Done", buttons: [] }]);
  },
);

test("each press is a message of its own in the panel's conversation", async () => {
  const { slack, receive, hear, card, question } = await withPanel();
  const [{ message, isLastTry, decline }] = await receive(slack.click(card, "Approve", { user: "U2" }));
  expect({ isLastTry, decline }).toEqual({ isLastTry: true, decline: undefined });
  expect(message).toMatchObject({
    kind: "click",
    click: { requestId: "r-1", choice: "yes" },
    author: { userId: "U2" },
    workspaceId: question.workspaceId,
    threadId: question.threadId,
    place: { threadTs: question.id, recipient: { user: "U2", team: slack.teamId } },
  });
  expect((await hear(slack.click(card, "Approve", { user: "U2" }))).id).not.toBe(message.id);
});

test("a click at the top of a channel finds only its own turn's messages", async () => {
  const { slack, adapter, hear, card, question, shown } = await withPanel((slack) => slack.command("Deploy"));
  slack.reply(card, "Is this safe?");
  const { place, threadId, position } = await hear(slack.click(slack.botMessages(slack.channelId)[0], "Approve"));
  expect([threadId, place.threadTs, place.recipient]).toEqual([question.threadId, undefined, undefined]);
  await adapter.show(place, page({ text: "Another turn" }), undefined, { ...stamp, reference: "ref2" });
  expect(await adapter.find(place, { reference: "ref1", after: position })).toEqual([{ id: shown.id }]);
});

test.for(["", "{", "r-1|yes", "r-1|yes|COTHER:1.000001"])("the value %j names no request", async (value) => {
  const { slack, hear, card, question } = await withPanel();
  expect(await hear(slack.click(card, "Approve", { value }))).toMatchObject({
    click: { requestId: "unknown" },
    threadId: question.threadId,
  });
});

test("a button that is not a panel's is an action, unless it only opens a link", async () => {
  const { slack, receive, hear, card } = await withPanel();
  const [button] = card.raw.blocks.at(-1).elements;
  Object.assign(button, { action_id: "other", value: "7" });
  const { click, action } = await hear(slack.click(card, "Approve"));
  expect([click, action]).toEqual([undefined, { actionId: "other", value: "7", messageId: card.id }]);
  button.url = "https://a.example";
  expect(await receive(slack.click(card, "Approve"))).toEqual([{}]);
});

test.for([undefined, "not_in_channel"])("a whisper reaches the clicker alone (API error: %s)", async (error) => {
  const { slack, adapter, hear, card, sent } = await withPanel();
  slack.disturb(({ name }) => (error && name === "chat.postEphemeral" ? { error } : undefined));
  await adapter.actions.whisper(await hear(slack.click(card, "Approve", { user: "U2" })), "Not **yours**");
  expect([slack.whispers("U2"), slack.whispers(slack.userId)]).toEqual([[error ? "Not *yours*" : "Not **yours**"], []]);
  expect(slack.botMessages(sent)).toMatchObject([{ buttons: card.buttons }, { ephemeral: true }]);
});

test("a whisper with no private way fails", async () => {
  const { slack, adapter, hear } = await stage();
  const question = await hear(slack.mention("Sign me in"));
  slack.disturb(() => ({ error: "not_in_channel" }));
  await expect(adapter.actions.whisper(question, "A link")).rejects.toThrow("not_in_channel");
  expect(slack.calls.map(({ name }) => name)).toEqual(["chat.postEphemeral"]);
});

test.for([
  [{ ping: { user: "U2" } }, "U2", "<@U2>\nOver to you"],
  [{ ping: { role: "S1" }, final: false }, "S1", "<!subteam^S1>\nOver to you"],
  [{ ping: { role: "S1" }, plain: true }, "S1", "<!subteam^S1> Over to you"],
])("%o notifies its target", async ([fields, id, text]) => {
  const { slack, adapter, hear } = await stage();
  const sent = slack.mention("Get a person");
  const shown = await adapter.show(
    (await hear(sent)).place,
    page({ text: "Over to you", ...fields }),
    undefined,
    stamp,
  );
  expect(shown.text).toBe("Over to you");
  expect(slack.botMessages(sent)).toMatchObject([{ notified: [id], text }]);
});
