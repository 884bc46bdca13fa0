import { expect, test } from "vitest";
import { approval, setUp } from "./discord-stage.ts";

async function withPanel(ask = (discord) => discord.mention("Go")) {
  const stage = await setUp(() => ({ reactions: true }));
  const asked = await stage.turn(ask(stage.discord));
  const shown = await asked.show({ panel: approval(asked.question.threadId) });
  return { ...stage, asked, shown, panel: asked.last() };
}

test("a panel's strings are shown as they are", async () => {
  const { discord, turn } = await setUp();
  const { show, last } = await turn(discord.mention("Go"));
  const text = "# [a](https://b.test) <@1> ||x||\n1. `c` \\";
  const panel = { title: "read_*file*", text, code: '{ "a_b": "\\"*" }', note: "by *you*" };
  expect(await show({ panel })).toMatchObject({ text: "Summary" });
  expect(last().text).toBe(Object.values(panel).join("\n"));
  expect(last().raw.embeds).toEqual([
    {
      title: "read\\_\\*file\\*",
      description: `\\# \\[a](https\\://b.test) \\<@1> \\|\\|x\\|\\|\n1\\. \\\`c\\\` \\\\\n\`\`\`\n${panel.code}\n\`\`\``,
      footer: { text: "by *you*" },
    },
  ]);
});

test("the largest panel loses nothing, and its buttons wrap at five", async () => {
  const { discord, turn } = await setUp();
  const { show, last, question } = await turn(discord.mention("Go"));
  const words = { title: "_".repeat(150), text: "*".repeat(1500), code: "c".repeat(1500), note: "n".repeat(300) };
  const buttons = [..."abcdefg"].map((choice) => ({ label: choice.repeat(75), choice }));
  await show({ panel: { ...words, request: { requestId: "r", threadId: question.threadId, buttons } } });
  expect(last().text).toBe(Object.values(words).join("\n"));
  expect(last().raw.components.map((row) => row.components.length)).toEqual([5, 2]);
});

test("an edit turns a panel into text and back", async () => {
  const { asked, shown, panel } = await withPanel();
  expect(panel.buttons).toEqual(["Approve", "Deny"]);
  await asked.show({ text: "Expired" }, shown);
  expect(asked.last()).toMatchObject({ text: "Expired", buttons: [], raw: { embeds: [] } });
  await asked.show({ panel: { title: "Again" } }, shown);
  expect(asked.last().text).toBe("Again");
});

test("a repeated nonce does not pass an earlier panel off as the new one", async () => {
  const { discord, turn, stamp } = await setUp();
  const { show } = await turn(discord.dm("Go"));
  const once = stamp();
  const { id } = await show({ panel: { title: "Running" } }, undefined, once);
  expect(await show({ panel: { title: "Done" } }, undefined, once)).toEqual({ id, text: undefined });
});

test.for(["mention", "command"])("a ping in answer to a %s notifies its target alone", async (how) => {
  const { discord, turn, stamp } = await setUp();
  const sent = discord[how]("Help");
  const { show, last } = await turn(sent);
  const text = "@everyone <@7> <@&8> look";
  expect(await show({ text, ping: { user: "5" } })).toMatchObject({ text });
  expect(last()).toMatchObject({ text: `<@5> ${text}`, notified: ["5"], pinged: false });
  await show({ text, ping: { role: "6" } }, undefined, stamp(false));
  expect(discord.botMessages(sent).map(({ notified }) => notified)).toEqual([["5"], ["6"]]);
});

test("a click is a message of its panel's conversation", async () => {
  const { discord, adapter, receive, asked, panel } = await withPanel();
  const sent = discord.click(panel, "Approve", { user: "42", roles: ["9"], manager: true });
  const { message, ack, isLastTry, decline } = await receive(sent);
  expect([ack, isLastTry, adapter.traits.defaultApprovers]).toEqual([{ type: 6 }, true, "managers"]);
  expect(message).toMatchObject({
    kind: "click",
    id: sent.id,
    text: "",
    click: { requestId: "request-0123456789ab", choice: "approve1" },
    threadId: asked.question.threadId,
    workspaceId: discord.guildId,
    author: { userId: "42", roles: ["9"], isManager: true },
  });
  expect(JSON.stringify({ ...message, place: { ...message.place, secret: undefined } })).not.toContain(
    message.place.secret,
  );
  await sent.acknowledge(Response.json(decline("Try again")));
  expect(discord.whispers("42")).toEqual(["Try again"]);
});

test.for([
  ["8", true],
  ["32", true],
  ["274877908992", false],
  ["all", false],
])("permissions %s make a manager: %s", async ([permissions, isManager]) => {
  const { discord, hear, panel } = await withPanel();
  const sent = discord.click(panel, "Deny", { extra: { member: { user: { id: "42" }, permissions } } });
  expect((await hear(sent)).author.isManager).toBe(isManager);
});

test.for([
  ["a thread", (discord) => discord.mention("Go"), false],
  ["a DM", (discord) => discord.dm("Go"), false],
  ["a command's channel", (discord) => discord.command("Go"), true],
  ["a reaction's reply", (discord) => discord.react(discord.dm("Go"), "👍"), true],
])("a click's turn in %s leaves the panel alone unless it names it", async ([, ask, isReply]) => {
  const { discord, adapter, turn, routes, asked, shown, panel } = await withPanel(ask);
  discord.expireInteractions();
  const clicked = await turn(discord.click(panel, "Approve"));
  discord.calls.length = 0;
  expect(clicked.question.threadId).toBe(asked.question.threadId);
  await adapter.lifecycle.dismiss(clicked.place);
  await adapter.lifecycle.typing.start(clicked.place, "");
  expect(discord.isTyping(panel.channel)).toBe(true);
  const answer = await clicked.show({ text: "Deleted" });
  expect(clicked.last().raw.message_reference?.message_id).toBe(isReply ? panel.id : undefined);
  expect(await clicked.find()).toEqual([answer]);
  await clicked.show({ panel: { title: "Approved" } }, shown);
  expect(discord.botMessages(panel.channel)).toMatchObject([
    { versions: ["Run delete_file?", "Approved"], buttons: [] },
    { text: "Deleted" },
  ]);
  expect(routes().filter((route) => route.includes("/webhooks/"))).toEqual([]);
});

test.for(["tl:", "tl:a:b:\0", "nonsense", "tl:request:yes:123", "tl:request:yes:123:commands:4"])(
  "the forged button %j is a click on no request",
  async (value) => {
    const { discord, hear, panel } = await withPanel();
    expect(await hear(discord.click(panel, "Approve", { value }))).toMatchObject({
      click: { requestId: "", choice: "" },
      threadId: panel.thread,
    });
  },
);

test("a custom card keeps its selects and images, and a click on it is an action", async () => {
  const { discord, turn, receive, hear } = await setUp();
  const { show, last, question } = await turn(discord.mention("Go"));
  const more = { type: "button", id: "more", label: "More", value: "two\nlines" };
  const size = { type: "select", id: "size", label: "Size", options: [{ label: "Large", value: "l" }] };
  const section = { type: "section", children: [{ type: "actions", children: [more, size] }] };
  const image = { type: "image", url: "https://example.test/a.png" };
  await show({ card: { type: "card", title: "Own card", children: [image, section] } });
  expect(last()).toMatchObject({ text: "Own card", buttons: ["More", "Large"] });
  expect(last().raw.embeds[1]).toEqual({ image: { url: image.url } });
  expect(await receive(discord.click(last(), "More"))).toMatchObject({
    ack: { type: 6 },
    message: { threadId: question.threadId, action: { actionId: "more", value: "two\nlines", messageId: last().id } },
  });
  expect((await hear(discord.click(last(), "Large"))).action).toMatchObject({ actionId: "size", value: "l" });
});

test("a whisper to a click is ephemeral, and waits for the acknowledgement", async () => {
  const { discord, adapter, hear, panel } = await withPanel();
  const click = await hear(discord.click(panel, "Approve", { user: "42" }));
  const faults = [{ status: 404, code: 10015 }];
  discord.disturb(() => faults.shift());
  await adapter.actions.whisper(click, "Not yours");
  expect(discord.whispers("42")).toEqual(["Not yours"]);
  expect(discord.botMessages(panel.channel)).toMatchObject([{ versions: [panel.text] }, { ephemeral: true }]);
});

test("a whisper to someone other than the clicker does not use the click's token", async () => {
  const { discord, adapter, hear, asked, panel } = await withPanel();
  const click = await hear(discord.click(panel, "Approve", { user: "42" }));
  await adapter.actions.whisper({ ...click, author: asked.question.author }, "Your link");
  expect([discord.whispers("42"), discord.whispers(discord.userId)]).toEqual([[], ["Your link"]]);
});

test("a later command edits an earlier command's panel", async () => {
  const { discord, turn, shown, panel } = await withPanel((discord) => discord.command("Go"));
  const later = await turn(discord.command("The second one"));
  await later.show({ panel: { title: "Answered" } }, shown);
  expect(discord.botMessages(panel.channel)).toMatchObject([{ id: panel.id, text: "Answered", buttons: [] }]);
});
