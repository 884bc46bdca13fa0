import { describe, expect } from "vitest";
import { styleFor, toDiscordMarkdown } from "../../adapters/discord/style.ts";
import { pausing, test, until, words } from "../support/world.ts";

const onThreads = (fault) => (call) => (call.name.endsWith("/threads") ? fault : undefined);

describe.concurrent("Discord", () => {
  test.for([{ status: 403, code: 50013 }, { status: 400, code: 50024 }, { retryAfterMs: 120_000 }])(
    "replies in the channel when a thread gets %o",
    async (fault, { start }) => {
      const world = await start();
      world.discord.disturb(onThreads(fault));
      const mention = world.discord.mention("Hi");
      await world.ask(mention);
      const [answer] = world.discord.botMessages(mention);
      expect(answer).toMatchObject({
        channel: mention.channel,
        raw: { message_reference: { message_id: mention.id } },
      });
    },
  );

  test("uses a thread that exists already", async ({ start }) => {
    const world = await start();
    const mention = world.discord.mention("Hi");
    const thread = world.discord.createThread(mention);
    await world.ask(mention);
    expect(world.discord.botMessages(mention)).toMatchObject([{ channel: thread }]);
  });

  test("finishes a command's answer after its token expired", async ({ start }) => {
    const world = await start();
    const { script, go } = pausing(words(400));
    world.model.script = script;
    const command = world.discord.command("Hi");
    await world.send(command);
    await until(() => world.texts(command).length);
    world.discord.expireInteractions();
    go();
    await world.idle();
    expect(world.texts(command).join(" ")).toBe(words(400));
  });

  test("waits for an acknowledgement that the answer overtook", async ({ start }) => {
    const world = await start();
    world.discord.disturb(() => (world.discord.calls.length === 1 ? { status: 404, code: 10015 } : undefined));
    expect(await world.ask(world.discord.command("Hi"))).toHaveLength(1);
    expect(world.discord.calls.filter((call) => call.name.startsWith("POST /channels"))).toEqual([]);
  });

  test("textFormat: plain skips the conversion", async ({ start }) => {
    const text = "#### Title\n| a | b |\n| - | - |";
    const world = await start({ adapter: { textFormat: "plain" } });
    world.model.script = { text };
    expect(await world.ask(world.discord.dm("Hi"))).toEqual([text]);
  });
});

test.for([
  [
    "a narrow table",
    "| Name | Qty |\n|:--|--:|\n| **Bolt** | 12 |\n| Nut | |",
    "```\nName  Qty\n----  ---\nBolt  12\nNut\n```",
  ],
  ["a table with a link", "a | b\n--|--\n[x](https://a.example) | 1", "**a · b**\n- [x](https://a.example) · 1"],
  ["a table's continuation", "| Nut | 3 |\n| Bolt | 4 |", "```\nNut   3\nBolt  4\n```"],
  ["prose that opens with a bar", "|x| is the size of x", "|x| is the size of x"],
  ["a table with a mention", "a | b\n-|-\n<@12> | 1", "**a · b**\n- <@12> · 1"],
  ["a deep heading", "#### Small\n## Large", "**Small**\n## Large"],
  ["a rule", "a\n\n---\n\nb", `a\n\n${"─".repeat(20)}\n\nb`],
  ["a task list", "- [ ] open\n- [x] done\n+ plus", "- ☐ open\n- ☑ done\n- plus"],
  [
    "an image",
    "![Chart](https://a.example/c.png) `![x](https://b)`",
    "[Chart](https://a.example/c.png) `![x](https://b)`",
  ],
  ["a fence inside a fence", "~~~md\n```js\n#### kept\n~~~", "```md\n``\u200b`js\n#### kept\n```"],
  ["addresses and spoilers", "||secret|| ops@example.com @team", "||secret|| ops@example.com @team"],
])("converts %s", ([, markdown, expected]) => {
  expect(toDiscordMarkdown(markdown)).toBe(expected);
});

test.for([
  ["Some **bol", "Some **bol**"],
  ["See [the docs](https://exa", "See the docs"],
  ["```py\nx = 2 ** ", "```py\nx = 2 ** \n```"],
])("unfinished %j is shown as %j", ([live, expected]) => {
  expect(styleFor({}, { plain: false }).format(live, true)).toBe(expected);
});

test.for([
  ["東京", 4],
  ["한글".normalize("NFD"), 4],
  ["ｶﾅ", 2],
  ["café".normalize("NFD"), 4],
  ["ที่นี่", 2],
  ["👩🏽‍💻", 2],
  ["✅", 2],
])("a table's columns line up beside %s", ([cell, width]) => {
  const [, head, , row] = toDiscordMarkdown(`| Place | n |\n| - | - |\n| ${cell} | 1 |`).split("\n");
  expect([head, row]).toEqual(["Place  n", `${cell}${" ".repeat(7 - width)}1`]);
});

test("cells that read from right to left keep their columns", () => {
  expect(toDiscordMarkdown("| a | b |\n| - | - |\n| שם | 12 |")).toContain("\nשם\u200e  12\n");
});
