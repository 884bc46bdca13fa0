import { expect, vi } from "vitest";
import { HOUR, MINUTE, pass, soon, test } from "./stage.ts";

const HEARTBEAT = 1;

test("listens unless DISCORD_GATEWAY is false, and names a bad value", ({ stage }) => {
  expect(stage.adapter().socket.listen).toBeTypeOf("function");
  expect(stage.adapter({ DISCORD_GATEWAY: "false" }).socket).toBeUndefined();
  expect(() => stage.adapter({ DISCORD_GATEWAY: "maybe" })).toThrow("DISCORD_GATEWAY: must be true or false");
});

test("beats first after a jitter, then at the interval, with the last sequence number", async ({ stage }) => {
  vi.spyOn(Math, "random").mockReturnValue(0.25);
  stage.gateway.heartbeatIntervalMs = 40_000;
  await stage.begin();
  await pass(9900);
  expect(stage.sent(HEARTBEAT)).toEqual([]);
  await pass(200);
  stage.discord.say("chatter");
  await pass(80_000);
  expect(stage.sent(HEARTBEAT)).toEqual([2, 3, 3]);
  expect(stage.urls).toEqual(["ws://127.0.0.1:1/?v=10&encoding=json"]);
});

test("beats at once when asked", async ({ stage }) => {
  vi.spyOn(Math, "random").mockReturnValue(0.5);
  await stage.connect();
  stage.gateway.broadcast({ op: HEARTBEAT });
  await pass(0);
  expect(stage.sent(HEARTBEAT)).toEqual([2]);
});

test("resumes when a heartbeat is not acknowledged", async ({ stage }) => {
  await stage.connect();
  stage.gateway.isSilent = true;
  stage.discord.dm("into the void");
  await soon(() => stage.gateway.closeCodes.length, 83_000);
  stage.gateway.isSilent = false;
  await stage.connected();
  expect(stage.gateway.closeCodes).toEqual([4900]);
  expect(stage.texts()).toEqual(["into the void"]);
  expect(stage.gateway.identifies).toBe(1);
});

test("gives up on a socket that sends no Hello", async ({ stage }) => {
  stage.gateway.isSilent = true;
  await stage.begin();
  stage.gateway.isSilent = false;
  await pass(14_000);
  expect(stage.urls).toHaveLength(1);
  await stage.connected(2000);
  expect(stage.urls).toHaveLength(2);
});

test.for([
  ["a request to reconnect", (gateway) => gateway.broadcast({ op: 7 }), "resumes"],
  ["a resumable invalid session", (gateway) => gateway.broadcast({ op: 9, d: true }), "resumes"],
  ["a cut", (gateway) => gateway.drop(), "resumes"],
  ["close code 4000", (gateway) => gateway.drop(4000), "resumes"],
  ["an invalid session", (gateway) => gateway.forgetSessions(), "identifies"],
  ["close code 4007", (gateway) => gateway.drop(4007), "identifies"],
  ["close code 4009", (gateway) => gateway.drop(4009), "identifies"],
])("after %s", async ([, disturb, reaction], { stage }) => {
  const { gateway, discord } = stage;
  await stage.connect();
  disturb(gateway);
  await pass(0);
  discord.mention("meanwhile");
  await stage.connected();
  discord.mention("afterwards");
  await pass(10);
  expect([gateway.identifies, gateway.resumes]).toEqual(reaction === "resumes" ? [1, 1] : [2, 0]);
  expect(stage.urls[1]).toBe(`ws://127.0.0.1:1/${reaction === "resumes" ? "resume" : ""}?v=10&encoding=json`);
  expect(stage.texts()).toEqual(["meanwhile", "afterwards"]);
  expect(stage.delivered.map(({ mayRepeat }) => mayRepeat)).toEqual([true, false]);
});

test("backs off while the gateway is down, says so, and then resumes", async ({ stage }) => {
  await stage.connect();
  stage.gateway.setDown(true);
  stage.gateway.drop();
  await pass(3 * MINUTE);
  expect(stage.urls.length).toBeGreaterThan(18);
  expect(stage.urls.length).toBeLessThan(45);
  expect(stage.urls[5]).not.toContain("/resume");
  expect(stage.reports).toEqual([undefined, expect.stringContaining("cannot be reached")]);
  stage.gateway.setDown(false);
  await stage.connected();
  expect(stage.reports).toHaveLength(3);
  expect(stage.reports.at(-1)).toBeUndefined();
  expect(stage.gateway.identifies).toBe(1);
});

test("lets go so that the next listener resumes, and leaves no timer behind", async ({ stage }) => {
  await stage.connect();
  stage.discord.dm("one");
  await pass(10);
  await stage.letGo();
  expect(stage.gateway.closeCodes).toEqual([4900]);
  expect(vi.getTimerCount()).toBe(0);
  stage.discord.dm("two");
  await stage.connect();
  expect(stage.texts()).toEqual(["one", "two"]);
  expect([stage.gateway.identifies, stage.gateway.resumes, stage.followedCalls]).toEqual([1, 1, 1]);
});

test("saves soon after READY, then every 30 s at most, and only changes", async ({ stage }) => {
  await stage.connect();
  expect(stage.saved.session).toMatchObject({ url: "ws://127.0.0.1:1/resume" });
  expect(JSON.stringify(stage.saved)).not.toContain(stage.discord.env.DISCORD_BOT_TOKEN);
  stage.saves.length = 0;
  for (let second = 0; second < 60; second++) {
    stage.discord.say("chatter");
    await pass(1000);
  }
  expect(stage.saves.map(({ session }) => session.seq)).toEqual([32, 62]);
  await pass(HOUR);
  await stage.letGo();
  expect(stage.saves).toHaveLength(2);
});

test("goes on when saving fails, and saves later", async ({ stage }) => {
  stage.beforeSave = () => Promise.reject(new Error("Redis is down"));
  await stage.connect();
  stage.discord.dm("hello");
  stage.beforeSave = async () => {};
  await pass(30_000);
  expect(stage.texts()).toEqual(["hello"]);
  expect(stage.saved.session.seq).toBe(3);
});

test.for([["nonsense"], [{ session: { id: 1 }, gap: [], halt: "yes" }]])(
  "starts afresh from the saved state %j",
  async ([saved], { stage }) => {
    stage.saved = saved;
    await stage.connect();
    expect([stage.gateway.identifies, stage.gateway.resumes]).toEqual([1, 0]);
  },
);
