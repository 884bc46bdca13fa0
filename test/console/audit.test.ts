import { expect } from "vitest";
import { calls, callThenReport, openCards, recorded } from "../support/tools.ts";
import { test, until } from "../support/world.ts";
import { callAdmin, view, withConsole } from "./support.ts";

const decisions = async (world) => (await view(world, "decisions")).rows;

test("a decision is on record from its click, and then says what came of it", async ({ start }) => {
  const slow = Promise.withResolvers();
  const refund = recorded({ needsApproval: true }, ({ order }) =>
    order === "bad" ? Promise.reject(new Error("No")) : slow.promise,
  );
  const world = await start(withConsole({ agent: { askUser: true, tools: { refund: refund.tool } } }));
  const { slack } = world;
  world.instance.bot.names.set(`slack/${slack.teamId}/${slack.userId}`, { name: "Asker" });
  async function ask(script, action = "mention") {
    world.model.script = callThenReport(script);
    const sent = slack[action]("call");
    await world.ask(sent);
    return openCards(slack, sent)[0];
  }

  await world.send(slack.click(await ask(calls("refund", { order: "slow" })), "Approve"));
  const early = await until(async () => refund.runs.length && (await decisions(world))[0], 5000);
  expect(early).toMatchObject({ status: "approved", result: null, requesterName: "Asker", decidedByName: "Asker" });
  expect((await view(world, "approvals")).rows).toEqual([]);
  slow.resolve("done");
  await world.idle();
  expect(await decisions(world)).toEqual([{ ...early, result: "succeeded" }]);

  await world.ask(slack.click(await ask(calls("refund", { order: "bad" })), "Approve"));
  const card = await ask(calls("refund", { order: "paused" }));
  await callAdmin(world, "pauses/tools/refund", "PUT");
  await world.ask(slack.click(card, "Approve"));
  const question = calls("ask_user", { question: "Which?", choices: ["=Small", "Secret"] });
  await world.ask(slack.click(await ask(question), "=Small"));
  await world.ask(slack.click(await ask(question, "dm"), "Secret"));

  expect((await decisions(world)).map(({ result, answer }) => result ?? answer)).toEqual([
    null,
    "=Small",
    "not_run",
    "failed",
    "succeeded",
  ]);
  const [, hidden, chosen] = (await (await callAdmin(world, "console/decisions/export")).text()).split("\r\n");
  expect(hidden).not.toContain("Secret");
  expect(chosen).toContain(",Asker,Asker,'=Small,");
});
