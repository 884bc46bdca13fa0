import { expect } from "vitest";
import { calls, callThenReport, openCards, recorded } from "../support/tools.ts";
import { FAST_WRITER, test, until } from "../support/world.ts";
import { allPages, callAdmin, view, withConsole } from "./support.ts";

const sumOf = (rows, pick) => rows.reduce((sum, row) => sum + (pick(row) ?? 0), 0);

test("the overview, the list, the budgets and the model's log agree", async ({ start }) => {
  const world = await start(
    withConsole({
      env: { ...FAST_WRITER, MODEL_PRICES: "fake=3/15" },
      bot: { limits: { user: { tokensPerDay: 1e7, usdPerDay: 100 } } },
      agent: { tools: { refund: recorded({ needsApproval: true }).tool } },
      channels: {
        chatOptions: { messageHistory: { maxMessages: 10 } },
        handlers: { onReaction: (thread) => thread.post("Noted.") },
      },
    }),
  );
  const { slack, model } = world;
  // A budget does not believe a count that is far below its own estimate.
  const answer = callThenReport(calls("refund", { order: "A" }));
  model.script = (call, index) => ({ ...answer(call), inputTokens: 900 + index });
  for (let index = 0; index < 8; index++) await world.ask(slack.dm(`Question ${index}`));
  await until(() => model.calls.some(({ prompt, usage }) => usage && prompt.includes("Bring the summary")));
  const [{ reference }] = (await view(world, "turns")).rows;
  await callAdmin(world, `turns/${reference}/resend`, "POST");
  await world.ask(slack.react(slack.botMessages(slack.dmChannelId)[0], "eyes"));
  const [approved, open] = [slack.mention("call"), slack.mention("call")];
  for (const sent of [approved, open]) await world.ask(sent);
  await world.ask(slack.click(openCards(slack, approved)[0], "Approve"));
  model.script = { status: 401 };
  await world.ask(slack.mention("Fail"));

  const [input, output] = ["prompt_tokens", "completion_tokens"].map((name) =>
    sumOf(model.calls, (it) => it.usage?.[name]),
  );
  const usd = expect.closeTo((3 * input + 15 * output) / 1e6, 9);
  const rows = await allPages(world, "turns?limit=5");
  const listed = async (statuses) => (await allPages(world, `turns?status=${statuses}`)).length;
  const { limits } = await (await callAdmin(world, "budgets")).json();
  const used = (unit) => sumOf(limits.find((it) => it.scope === "user" && it.unit === unit).accounts, (it) => it.used);

  expect((await view(world, "overview")).sum).toMatchObject({
    ...{ turns: rows.length, answered: 9, failed: 1 },
    ...{ inputTokens: input, outputTokens: output, costUsd: usd, unpriced: 0, outsideTokens: 0 },
  });
  expect(await Promise.all(["answered", "failed", "waiting", "resent", "handled"].map(listed))).toEqual([
    9, 1, 2, 1, 1,
  ]);
  expect([sumOf(rows, (row) => row.tokens), sumOf(rows, (row) => row.costUsd)]).toEqual([input + output, usd]);
  expect([used("tokens"), used("usd")]).toEqual([input + output, usd]);
});
