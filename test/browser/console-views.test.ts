import { readFile } from "node:fs/promises";
import { sql } from "drizzle-orm";
import { expect } from "vitest";
import { plantConversation } from "../console/support.ts";
import { calls } from "../support/tools.ts";
import { pausing, until } from "../support/world.ts";
import { ADMIN_TOKEN } from "../web/client.ts";
import { goTo, press, rowsOf, test } from "./console-support.ts";
import { expectAccessible, expectCount, expectText, PHONE } from "./web.ts";

test("it asks for the token, refuses a wrong one, and keeps the right one out of every address", async ({
  operate,
}) => {
  const world = await operate();
  const urls = [];
  const page = await world.open("/failures", { before: (page) => page.on("request", (sent) => urls.push(sent.url())) });
  const field = page.getByLabel("Admin token");
  for (const wrong of ["wrong", "пароль"]) {
    await page.reload();
    await field.fill(wrong);
    await field.press("Enter");
    await expectText(page.getByRole("alert"), "not this bot's ADMIN_TOKEN");
  }
  await expectAccessible(page, "console-sign-in");

  await field.fill(` ${ADMIN_TOKEN} `);
  await field.press("Enter");
  await expectText(page.getByRole("main"), "No failures");
  await page.reload();
  await expectText(page.getByRole("main"), "No failures");
  await expectAccessible(page, "console-empty");
  const kept = () =>
    page.evaluate(() => [JSON.stringify(sessionStorage), JSON.stringify(localStorage) + document.cookie]);
  expect((await kept()).map((store) => store.includes(ADMIN_TOKEN))).toEqual([true, false]);
  expect(urls.join()).not.toContain(ADMIN_TOKEN);

  await press(page, "Theme and sign-out");
  await page.getByRole("menuitem", { name: "Sign out" }).click();
  await field.waitFor();
  expect((await kept()).join()).not.toContain(ADMIN_TOKEN);
});

test("an outage is shown and can be retried, and a changed token leads back to signing in", async ({ operate }) => {
  const world = await operate();
  const page = await world.open("");
  await expectText(page.getByRole("main"), "No turns in this time");
  await page.route("**/api/admin/console/turns*", (route) => route.abort(), { times: 1 });
  await goTo(page, "Turns");
  await expectText(page.getByRole("alert"), "The server cannot be reached.");
  await expectAccessible(page, "console-error");
  await press(page, "Try again");
  await expectText(page.getByRole("main"), "No turns yet");

  world.instance.bot.environment.ADMIN_TOKEN = "another-token-of-some-length";
  await press(page, "Refresh");
  await expectText(page.getByRole("main"), "The token has been changed");
});

test("a pasted link gives the story, and an answer is sent again with no model call", async ({ operate }) => {
  const world = await operate();
  const sent = world.slack.mention("What is the plan?");
  const [answer] = await world.ask(sent);
  const page = await world.open("/why");
  await expectText(page.getByRole("main"), "Paste a link");
  await page.keyboard.type(world.slack.linkTo(sent));
  await page.keyboard.press("Enter");
  await expectText(page.getByRole("region", { name: "Message" }), "What is the plan?");
  await expectText(
    page.getByRole("list", { name: "Timeline" }),
    /Attempt 1[\s\S]*Model .*fake[\s\S]* out[\s\S]*Delivery/,
  );

  await page.reload();
  await press(page, "Resend");
  await press(page.getByRole("dialog"), "Resend");
  await expectText(page.getByRole("region", { name: /^Sent again/ }), "Answered");
  expect([world.texts(sent), world.model.calls.length]).toEqual([[answer, answer], 1]);
  await goTo(page, "Audit log");
  await page.getByRole("radio", { name: "Operator actions" }).check();
  await expectText(rowsOf(page), /Done\s+Resend the answer of turn \w+/);
});

test("a failed turn is run again from the failures, after a warning about its tools", async ({ operate }) => {
  const world = await operate();
  await world.ask(world.slack.mention("This one works"));
  world.model.script = (_call, index) => (index === 1 ? calls("note", { order: "A" }) : { status: 401 });
  const sent = world.slack.mention("Note order A");
  await world.ask(sent);

  const page = await world.open("/failures");
  await expectCount(rowsOf(page), 1);
  await page.getByRole("link", { name: "Note order A" }).click();
  await expectText(page.getByRole("list", { name: "Timeline" }), /Tool note[\s\S]*401/);
  await press(page, "Run again");
  await expectText(page.getByRole("dialog"), "could run again: note");
  await expectAccessible(page, "console-rerun");

  const { script, go } = pausing("This time there is an answer, though it takes a while.");
  world.model.script = script;
  await press(page.getByRole("dialog"), "Run again");
  await expectText(page.getByRole("region", { name: /^Run again/ }), "Running");
  go();
  await expectText(page.getByRole("region", { name: /^Run again/ }), script.text);
  expect(world.texts(sent).at(-1)).toBe(script.text);
});

test("turns are filtered and paged, and the back button undoes each step", async ({ operate }) => {
  const world = await operate();
  await world.fail(world.discord.command("The oldest"));
  await world.rows(sql`insert into threadline.turns (conversation_id, status)
    select ${await plantConversation(world, "slack", "C1")}, 'answered' from generate_series(1, 52)`);
  const page = await world.open("/turns");
  await expectCount(rowsOf(page), 50);
  await press(page, "Older");
  await expectCount(rowsOf(page), 3);
  await page.getByRole("link", { name: /^discord/ }).click();
  await expectCount(rowsOf(page), 1);
  await page.goBack();
  await expectCount(rowsOf(page), 3);
  await page.getByLabel("Status").selectOption("failed");
  await expectCount(rowsOf(page), 1);
  await page.getByLabel("Adapter").selectOption("slack");
  await page.reload();
  await press(page, "Clear the filters");
  await expectCount(rowsOf(page), 50);
});

test.for([false, true])(
  "with CONSOLE_SHOW_DMS=%s, a DM's words reach the browser or do not",
  async (isShown, { operate }) => {
    const world = await operate({ CONSOLE_SHOW_DMS: String(isShown) });
    await world.askForRefunds(world.slack.dm("Please call about my-secret"), "my-secret", "my-secret-too");
    const page = await world.open("/why");
    const bodies = [];
    page.on("response", (response) => response.url().includes("/api/") && bodies.push(response.text()));
    const expected = isShown ? "my-secret" : "Hidden: direct message";
    for (const name of ["Approvals", "Audit log", "Turns"]) {
      await goTo(page, name);
      await expectText(page.getByRole("table", { name: /./ }), expected);
    }
    await page.locator(".row-link").last().click();
    await expectText(page.getByRole("region", { name: "Message" }), expected);
    expect((await Promise.all(bodies)).join().includes("my-secret")).toBe(isShown);
  },
);

test("what people and the model wrote stays text, on the page and in the export", async ({ operate }) => {
  const hostile = `<img src=x onerror="document.title='taken'"> [link](javascript:alert(1)) ${"W".repeat(300)}`;
  const world = await operate();
  await world.askForRefunds(world.slack.mention("Please call"), hostile, hostile);
  await world.rows(
    sql`update threadline.requests set tool_name = '=cmd|calc' where conversation_id like ${`${world.id}/%`}`,
  );
  world.model.script = { text: hostile };
  await world.ask(world.discord.command(hostile));

  const page = await world.open("/why", PHONE);
  async function expectOnlyText() {
    await expectText(page.getByRole("main"), "<img src=x onerror=");
    expect(await page.locator("main img, main a[href^=javascript]").count()).toBe(0);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(PHONE.viewport.width);
  }
  await goTo(page, "Turns");
  await expectOnlyText();
  await page.locator(".row-link").first().click();
  await expectCount(page.getByText(hostile), 2);
  await expectOnlyText();
  for (const name of ["Approvals", "Audit log"]) {
    await goTo(page, name);
    await page.locator("summary").click();
    await expectOnlyText();
  }
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Export CSV")]);
  expect(await readFile(await download.path(), "utf8")).toMatch(
    /^\ufeffdecided_at,.*\r\n.*,approval,'=cmd\|calc,approved,/,
  );
});

test("turns and tools are paused and resumed, and budgets show who has used what", async ({ operate }) => {
  const world = await operate();
  const page = await world.open("/system");
  const pauseAll = page.getByRole("switch", { name: /Pause all turns/ });
  await pauseAll.click();
  await press(page.getByRole("dialog"), "Pause all turns");
  await expectCount(page.getByRole("dialog"), 0);
  expect(await world.ask(world.slack.dm("Hello"))).toEqual([expect.stringContaining("paused")]);
  await goTo(page, "Overview");
  await page.getByRole("link", { name: "See System" }).click();
  await pauseAll.click();
  await until(async () => !(await pauseAll.isChecked()));

  await page.getByLabel("Pause one tool").fill("no such/name");
  await page.keyboard.press("Enter");
  await expectText(page.getByRole("alert"), "A tool's name");
  await page.getByLabel("Pause one tool").fill("note");
  await page.keyboard.press("Enter");
  await expectText(page.getByRole("list", { name: "Paused tools" }), "note");
  world.model.script = (_call, index) => (index ? {} : calls("note", { order: "A" }));
  await world.ask(world.slack.mention("Note it"));
  expect([world.model.calls.length, world.notes]).toEqual([2, []]);
  await press(page, "Resume note");
  await expectCount(page.getByRole("list", { name: "Paused tools" }), 0);

  await press(page, "Refresh");
  await expectText(page.getByRole("region", { name: "Budgets" }), /2,000,000 tokens[\s\S]*You/);
});

test("a chart gives its figures under the pointer, and as a table", async ({ operate }) => {
  const world = await operate();
  await world.ask(world.slack.mention("One"));
  await world.fail(world.slack.mention("Two"));
  const page = await world.open("/?range=week", { timezoneId: "Asia/Kolkata" });
  const chart = page.getByRole("region", { name: "Turns" });
  await expectText(chart, /Answered 1\s+Other 0\s+Failed 1/);
  await chart.getByRole("img", { name: /over time/ }).hover();
  await expectText(chart, /Answered 0\s+Other 0\s+Failed 0/);
  await press(chart, "Turns as a table");
  await expectCount(rowsOf(chart), 28);
  await page.getByRole("radio", { name: "30 days" }).check();
  await expectCount(rowsOf(chart), 30);
  await expectText(rowsOf(chart), /1\s+0\s+1/);
  await expectText(page.getByRole("region", { name: "Spend" }), /Cost \$0\.00\d/);
});

/** A day's worth of figures, so that the charts have something to draw. */
const plantFigures = (world) =>
  world.rows(sql`insert into threadline.uncounted_turns
      (turn_id, bot, started_at, status, input_tokens, output_tokens, cost_usd, first_text_ms, total_ms)
    select -10000 - hour * 1000 - n, ${world.id}, now() - hour * interval '1 hour',
      case when (n * 7 + hour) % 67 = 0 then 'failed' when n % 19 = 0 then 'refused' else 'answered' end,
      1500 + 40 * (hour * 7 % 11), 300, 0.01, 400 + ms / 6, 1500 + ms
    from generate_series(0, 23) hour, generate_series(1, (45 + 35 * cos(hour / 3.5) + hour * 5 % 9)::int) n,
      lateral (select exp(6 + (n * 37 + hour * 13) % 100 / (34.0 + hour * 3 % 7)) as ms) spread`);

test.for([
  ["desktop", {}],
  ["phone", PHONE],
])("every view is accessible and fits a %s", { timeout: 180_000 }, async ([name, profile], { operate }) => {
  const world = await operate();
  await plantFigures(world);
  await world.ask(world.slack.dm("When is my review?"));
  await world.fail(world.discord.command("Why did last night's build fail?"));
  await world.askForRefunds(world.slack.mention("Please call in refunds for both orders"), "A-1042", "A-1043");
  const page = await world.open("/why", profile);
  async function check(view, ready) {
    await expectText(page.getByRole("main"), ready);
    await expectAccessible(page, `console-${view}-${name}`);
    expect(await page.evaluate(() => document.documentElement.scrollWidth - innerWidth)).toBe(0);
  }
  await check("why", "Paste a link");
  for (const [view, ready] of Object.entries({
    Overview: "95th percentile",
    Failures: "last night's build",
    Approvals: "A-1043",
    "Audit log": "A-1042",
    Settings: /#general[\s\S]*No changes yet/,
    System: /Healthy[\s\S]*tokens per day/,
    Turns: "both orders",
  })) {
    await goTo(page, view);
    await check(view.toLowerCase().replace(" ", "-"), ready);
  }
  await page.getByRole("link", { name: /both orders/ }).click();
  await check("turn", "After a wait");
});
