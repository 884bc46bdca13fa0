// One upgrade serves all the tests, which run in order, as the last ones move the clock on.
import { sql } from "drizzle-orm";
import { beforeAll, expect, test } from "vitest";
import { admin, wakeUp } from "../schedules/support.ts";
import { AS_APPROVER, openCards } from "../support/tools.ts";
import { IMAGE, ORDER, WHOLE, webAs } from "./stage.ts";
import { released, setClock, upgrade } from "./upgraded.ts";

const HOUR_MS = 3_600_000;
const { sent } = released;

let [world, runs] = [];

beforeAll(async () => {
  const upgraded = await upgrade();
  ({ world, runs } = upgraded);
  await wakeUp(world);
  await world.idle();
  return upgraded.close;
});

const runsFor = (order) => runs.filter((run) => run.endsWith(order));
const callsFor = (order) => world.model.calls.filter(({ prompt }) => prompt.includes(order));
const shownBefore = (name, where) =>
  released.messages[name].filter(({ fromBot, rooms, hidden }) => fromBot && !hidden && rooms.includes(where.room));

async function approve(name, where) {
  const [card] = openCards(world[name], where);
  for (const _ of ["click", "click again"]) await world.ask(world[name].click(card, "Approve", AS_APPROVER[name]));
  expect(openCards(world[name], where)).toEqual([]);
  return world.texts(where).filter((text) => text.includes("Done with"));
}

async function passTime(ms) {
  setClock(Date.now() + ms);
  await wakeUp(world);
  await world.idle();
}

test.for([
  ["slack", "Cut", [WHOLE, "Answer to question-queued"]],
  ["discord", "Cut", [WHOLE]],
  ["slack", "HandedOver", [WHOLE]],
  ["discord", "HandedOver", [WHOLE]],
])("%s, %s: an unfinished answer is finished in place, then what waited behind it", ([name, how, texts]) => {
  const where = sent[name + how];
  const [{ id, text }] = shownBefore(name, where);
  expect(text).toContain("stale");
  expect(world.texts(where)).toEqual(texts);
  expect(world[name].botMessages(where)[0]).toMatchObject({ id, streaming: false });
});

test("web: an answer that was cut off is finished in place", async () => {
  expect(await webAs(world, released.web.admin).entries(released.web.other)).toMatchObject([
    { kind: "message", text: "order-cut" },
    { kind: "reply", status: "completed", text: WHOLE },
  ]);
});

test("a tool that had run is not run again, and its result is used", () => {
  expect(runsFor("order-after")).toEqual([]);
  expect(world.texts(sent.cutAfterTool)).toEqual([expect.stringMatching(/Done with order-after: shipped$/)]);
  expect(world.texts(sent.cutAfterTool).join()).not.toContain("stale");
});

test("a tool that was cut off is not run again, and the person is told", () => {
  expect(runsFor("order-in")).toEqual([]);
  expect(world.texts(sent.cutInTool).join()).toContain("not known whether hang took effect");
});

test.for(["slack", "discord"])("%s: a waiting approval can be clicked, and runs once", async (name) => {
  expect(await approve(name, sent[`${name}Approval`])).toEqual([expect.stringContaining(`order-${name}: refunded`)]);
  expect(runsFor(`order-${name}`)).toEqual([`refund order-${name}`]);
});

test("a run that waited with images and a JSON result goes on with them", async () => {
  expect(await approve("slack", sent.richApproval)).toEqual([expect.stringContaining("order-rich: refunded")]);
  expect(runsFor("order-rich")).toEqual(["refund order-rich"]);
  const [{ body }, ...others] = callsFor("order-rich");
  expect(others).toEqual([]);
  const [order, , scan] = body.messages.filter(({ role }) => role === "tool").map(({ content }) => content);
  expect(JSON.parse(order)).toEqual(ORDER);
  // The release stored one image as base64, and the other's bytes in a form that no provider takes.
  expect(JSON.stringify(body)).toContain(IMAGE.toString("base64"));
  expect(scan).toBe("[image/png]");
  expect(JSON.stringify(body)).toContain("receipt.png");
});

test("web: a waiting approval can be given, and runs once", async () => {
  const person = webAs(world, released.web.admin);
  const { requestId } = (await person.entries()).at(-1).parts.find(({ type }) => type === "confirmation");
  for (const clientId of ["first", "second"])
    await person.call("POST", `${person.general}/requests/${requestId}`, { clientId, approve: true });
  await world.idle();
  expect(runsFor("order-web")).toEqual(["refund order-web"]);
  expect((await person.entries()).findLast(({ kind }) => kind === "reply")).toMatchObject({
    status: "completed",
    text: "Done with order-web: refunded",
  });
});

test("web: members stay signed in with their roles, and an open invite still works", async () => {
  const [person, member] = [webAs(world, released.web.admin), webAs(world, released.web.member)];
  await webAs(world, {}).call("POST", "/api/web/join", { invite: released.web.invite, name: "Newcomer" });
  expect(await person.call("GET", `${person.workspace}/members`)).toMatchObject([
    { name: "Admin" },
    { name: "Member", role: "member" },
    { name: "Newcomer" },
  ]);
  expect(await member.call("GET", "/api/web/session")).toMatchObject({ user: { name: "Member" } });
  // That release made an admin's link for 25.
  const another = webAs(world, {}).call("POST", "/api/web/join", { invite: released.web.invite, name: "Another" });
  await expect(another).rejects.toThrow("404");
  const { url } = await member.call("POST", "/api/web/sessions/links");
  const onPhone = await webAs(world, {}).call("POST", "/api/web/join", { invite: url.split("=")[1] });
  expect(onPhone).toEqual(await member.call("GET", "/api/web/session"));
  expect((await member.call("GET", "/api/web/sessions")).sessions).toHaveLength(2);
});

test("web: an upload can be fetched, and the model still has its text", async () => {
  const member = webAs(world, released.web.member);
  expect((await member.entries())[0]).toMatchObject({ text: "question-files", files: [{ name: "notes.txt" }] });
  const response = await member.fetch("GET", `${member.general}/files/${released.web.upload}`);
  expect(await response.text()).toBe("The key is under the mat.");
  await member.say("question-again");
  await world.idle();
  expect(world.lastPrompt()).toContain("The key is under the mat.");
});

test("a conversation keeps its summary, its latest messages and its facts, and can be searched", async () => {
  const texts = await world.ask(world.slack.dm("#search_history question-new"));
  const [{ prompt }] = callsFor("question-new");
  expect(prompt).toMatch(/<summary>\s*Summary of question-0/);
  expect(prompt).toContain("Answer to question-6");
  expect(prompt).toContain("Prefers tea");
  expect(texts.at(-1)).toContain("Answer to question-0");
});

test("a message that the release answered is not answered again when it is redelivered", async () => {
  const before = world.texts(sent.fact);
  const response = await world.post(await world.slack.echo(world.slack.messages(sent.fact)[0]));
  await world.idle();
  expect([response.status, world.texts(sent.fact)]).toEqual([200, before]);
});

test("the operator can ask about a turn of the release", async () => {
  const [{ reference }] = await world.rows(sql`select reference from threadline.turns order by id limit 1`);
  expect(await admin(world, "GET", `/why?q=${reference}`)).toMatchObject({
    outcome: "answered",
    turns: [{ reference, answer: "Answer to question-files" }],
  });
});

test("a schedule fires once each time", async () => {
  const reminders = () => world.texts(sent.schedule).filter((text) => /Stretch/.test(text) && !/Done with/.test(text));
  const before = reminders().length;
  for (const count of [1, 2]) {
    await passTime(HOUR_MS);
    expect(reminders()).toHaveLength(before + count);
  }
});

test("an approval that nobody gives expires", async () => {
  expect(openCards(world.slack, sent.expiringApproval)).toHaveLength(1);
  await passTime(24 * HOUR_MS);
  expect([openCards(world.slack, sent.expiringApproval), runsFor("order-expiring")]).toEqual([[], []]);
});

test("no turn failed or is left over, and no error was logged", async () => {
  expect(new Set(await world.statuses())).toEqual(new Set(["answered", "waiting", "skipped"]));
  expect(await world.rows(sql`select id from threadline.runs`)).toEqual([]);
  expect(world.logs.filter(({ level }) => level === "error")).toEqual([]);
});
