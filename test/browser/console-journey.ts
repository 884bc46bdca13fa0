// What an operator does in the console from signing in on, for a bot on any host.
import { expect } from "vitest";
import { adminRequest } from "../schedules/support.ts";
import { calls } from "../support/tools.ts";
import { until } from "../support/world.ts";
import { ADMIN_TOKEN } from "../web/client.ts";
import { goTo, press } from "./console-support.ts";
import { expectAccessible, expectCount, expectText, PHONE } from "./web.ts";

const QUESTION = "Where is order A-17, and what did it cost?";
const DRAFT = "Give prices in euros.";
const BAD = "It has shipped, and cost $40. <img src=x>";
const GOOD = "It has shipped, and cost €37.";

/** The variables beside those of the fakes. The bot needs the fake MCP server's tools. */
export const JOURNEY_ENV = { ADMIN_TOKEN, MODEL_PRICES: "fake=3/15" };

function script({ body, prompt }) {
  if (body.messages.at(-1).role !== "tool") return calls("mcp_look_up_order", { order: "A-17" }, { order: 17 });
  return { text: prompt.includes(DRAFT) ? GOOD : BAD };
}

export async function improveAnAnswer({ slack, discord, model, mcp, send, visit, origin }) {
  model.script = script;
  const fetchAdmin = async (path) => (await fetch(adminRequest(origin, "GET", `/${path}`))).json();
  async function answerTo(sent, platform = slack) {
    await send(sent);
    const isWhole = ({ text }) => [BAD, GOOD].some((answer) => text.includes(answer.slice(0, 28)));
    return until(() => platform.botMessages(sent).find(isWhole));
  }
  const sent = slack.mention(QUESTION);
  await answerTo(sent);
  // The buttons come with the answer's last words.
  const rating = await until(() => {
    try {
      return slack.rate(slack.botMessages(sent).at(-1), "bad");
    } catch {}
  });
  await until(async () => (await fetchAdmin("console/turns?status=answered")).rows.length);
  await send(rating);
  await until(() => slack.openForm());
  await send(slack.submitForm("We pay in euros"));

  const page = await visit("/console", { as: null });
  await page.getByLabel("Admin token").fill(ADMIN_TOKEN);
  await page.keyboard.press("Enter");
  await goTo(page, "Feedback");
  await expectText(page.getByRole("table", { name: "Bad answers" }), "We pay in euros");
  await page.getByRole("link", { name: QUESTION }).click();

  const region = (name) => page.getByRole("region", { name, exact: true });
  await expectText(region("Tool calls"), /Done[\s\S]*"order": "A-17"[\s\S]*has shipped[\s\S]*Error[\s\S]*"order": 17/);
  await expectText(region("Prompt"), /You are a helpful assistant[\s\S]*<message [\s\S]*what did it cost/);
  await region("Prompt").scrollIntoViewIfNeeded();
  await expectAccessible(page, "console-turn-in-full");

  const effects = () => [slack.botMessages(sent).length, mcp.calls.length];
  const before = effects();
  await press(region("Prompt"), "Replay");
  await page.getByLabel("Instructions for the channel").fill(DRAFT);
  await press(region("Draft"), "Replay");
  await expectText(region("New answer"), /\$0\.00\d[\s\S]*cost €37/);
  await expectText(region("Old answer"), BAD);
  await expectCount(page.locator("main img"), 0);
  await expectAccessible(page, "console-replay");
  expect(effects()).toEqual(before);

  await page.getByRole("button", { name: /^Save for #/ }).click();
  await press(page.getByRole("dialog"), "Save instructions");
  await expectText(region("Draft"), "Saved.");
  await page.setViewportSize(PHONE.viewport);
  await expectAccessible(page, "console-replay-phone");
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(PHONE.viewport.width);

  const asked = [slack.mention(QUESTION), slack.mention(QUESTION, { channel: "C0OTHER" }), slack.dm(QUESTION)];
  const answers = await Promise.all([
    ...asked.map((each) => answerTo(each)),
    answerTo(discord.command(QUESTION), discord),
  ]);
  expect(answers.map(({ text }) => text.includes("€37"))).toEqual([true, false, false, false]);

  for (const [view, shown] of Object.entries({
    Overview: "95th percentile",
    "Why no answer?": "Paste a link",
    Turns: "Hidden: direct message",
    Failures: "No failures",
    Approvals: /approval/i,
    Settings: DRAFT,
    "Audit log": /approval|decision/i,
    System: "Healthy",
  })) {
    await goTo(page, view);
    await page.reload();
    await expectText(page.getByRole("main"), shown);
    await expectCount(page.getByRole("alert"), 0);
  }
  await goTo(page, "Audit log");
  await page.getByText("Operator actions").click();
  await expectText(page.getByRole("main"), "Change the settings of the channel #general on slack");
}
