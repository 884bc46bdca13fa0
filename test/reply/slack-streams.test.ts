import * as fc from "fast-check";
import { expect, vi } from "vitest";
import { styleFor } from "../../adapters/slack/style.ts";
import { Delivery } from "../../lib/reply/delivery.ts";
import { stage } from "../adapters/slack/stage.ts";
import { calls, callThenReport, openCards, recorded } from "../support/tools.ts";
import { test } from "../support/world.ts";

const JAPANESE = "**見出し** これは長い文章です。\n".repeat(240).trim();
const task = (status, more = {}) => ({ id: "a", title: "Build", status, ...more });

async function streaming() {
  const world = await stage();
  const sent = world.slack.mention("Go");
  const question = await world.hear(sent);
  const ignore = () => {};
  const delivery = new Delivery({
    ...{ adapter: world.adapter, question, search: { reference: "ref1", after: sent.id }, fence: 1, plain: false },
    ...{ updateIntervalMs: 1, signal: new AbortController().signal, log: { debug: ignore, warn: ignore } },
  });
  const set = (text, tasks, final) => {
    delivery.set("answer", { text, progress: tasks && { layout: "grouped", tasks } }, final);
    return delivery.settled();
  };
  return { ...world, delivery, set, shown: () => world.slack.botMessages(sent) };
}

test.for([
  ["no tasks", undefined, 10_600],
  ["large tasks", [task("complete", { details: "詳".repeat(256), output: "果".repeat(256) })], 10_600],
  ["a smaller limit than is reported", undefined, 5000],
])("a long Japanese answer stays Markdown and whole, with %s", async ([, tasks, limit]) => {
  const { slack, set, shown, argsOf } = await streaming();
  slack.limitStreams(limit);
  for (let end = 500; end <= JAPANESE.length + 500; end += 500) await set(JAPANESE.slice(0, end), tasks, false);
  await set(JAPANESE, tasks, true);
  expect(shown().flatMap(({ text }) => text.split(/\s+/))).toEqual(JAPANESE.split(/\s+/));
  expect(new Set(shown().map(({ format }) => format))).toEqual(new Set(["markdown"]));
  expect([argsOf("chat.startStream").length, slack.calls.some(({ error }) => error)]).toEqual([2, limit < 10_600]);
});

test("a stream gives way to a new one before Slack ends it, also while nothing is written", async () => {
  const { delivery, set, shown, slack } = await streaming();
  vi.useFakeTimers({ toFake: ["Date", "setTimeout", "clearTimeout"], shouldAdvanceTime: true });
  try {
    await set("Building.", [task("in_progress")], false);
    for (let round = 0; round < 2; round++) {
      const [old] = shown();
      vi.advanceTimersByTime(250_000);
      await delivery.settled();
      expect(shown()).toMatchObject([{ text: "Building.", streaming: true, tasks: [task("in_progress")] }]);
      expect(shown()[0].id).not.toBe(old.id);
    }
    await set("Building. Done.", [task("complete")], true);
  } finally {
    vi.useRealTimers();
  }
  expect(shown()).toMatchObject([{ text: "Building. Done.", streaming: false, tasks: [task("complete")] }]);
  expect(slack.calls.filter(({ error }) => error)).toEqual([]);
});

test("a sandbox link never shows, and what a stream was sent is never taken back", async () => {
  const { format } = styleFor({ recipient: {} }, { streaming: true });
  const pieces = ["See ", "[a.csv](sandbox:/mnt/a (1).csv)", "![b](sandbox:/b.png)", "[c](https://c)", "a[0]", "\n"];
  const grows = (chosen) => {
    const text = chosen.join("");
    const versions = [...Array.from(text, (_, end) => format(text.slice(0, end + 1), true)), format(text, false)];
    return versions.every((each, index) => !each.includes("sandbox") && each.startsWith(versions[index - 1] ?? ""));
  };
  await fc.assert(fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 6 }), grows), {
    seed: 1,
    numRuns: 200,
  });
});

test("a command where the bot is no member is answered as text, and its card is settled", async ({ start }) => {
  const world = await start({ agent: { tools: { refund: recorded({ needsApproval: true }).tool } } });
  const { slack } = world;
  slack.kickBot();
  world.model.script = { text: "# Steps\n**Run** `a**b**` if 1 < 2, see [this](https://a.example/?a&b), <@U1>" };
  expect(await world.ask(slack.command("How?"))).toEqual([
    "*Steps*\n*Run* `a**b**` if 1 &lt; 2, see <https://a.example/?a&amp;b|this>, <@U1>",
  ]);
  world.model.script = callThenReport(calls("refund", { order: "A" }));
  const command = slack.command("Make the call");
  await world.ask(command);
  await world.ask(slack.click(openCards(slack, command)[0], "Approve"));
  expect([openCards(slack, command), world.texts(command).at(-1)]).toEqual([[], expect.stringContaining("refunded A")]);
});
