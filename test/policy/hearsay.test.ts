import { sql } from "drizzle-orm";
import { describe, expect } from "vitest";
import { callTool } from "../memory/tool-calls.ts";
import { ROLE, STRANGER } from "../support/tools.ts";
import { PLATFORMS, test } from "../support/world.ts";

const SECRET = "Their own words";

/** The fields with which a message carries one that `user` wrote. */
const QUOTING = {
  "slack forward": (_sent, user) => ({ attachments: [{ is_share: true, author_id: user, text: SECRET }] }),
  "discord reply": ({ id, channel }, user) => ({
    referenced_message: { id, channel_id: channel, author: { id: user }, content: SECRET },
  }),
  "discord forward": ({ id, channel }) => ({
    message_reference: { type: 1, message_id: id, channel_id: channel },
    message_snapshots: [{ message: { content: SECRET, attachments: [{ id: "7", filename: `${SECRET}.zip` }] } }],
  }),
};

/** Rules that keep the stranger out, with the roles of the stranger and of the asker. */
const rulesOf = (name) => [
  ["DENY_USERS", { DENY_USERS: STRANGER[name] }, [], []],
  ["DENY_ROLES", { DENY_ROLES: ROLE[name] }, [ROLE[name]], []],
  ["ALLOW_ROLES", { ALLOW_ROLES: ROLE[name] }, [], [ROLE[name]]],
];

const seenByModel = (world) => JSON.stringify(world.model.calls);

describe.concurrent.each(Object.keys(QUOTING))("a %s", (way) => {
  const [name] = way.split(" ");
  const user = STRANGER[name];

  test.for(rulesOf(name))("of someone whom %s refuses is not stored", async ([, env, theirs, roles], { start }) => {
    const world = await start({ env });
    const extra = QUOTING[way](world[name].say(SECRET, { user, roles: theirs }), user);
    await world.ask(world[name].mention("What about this?", { roles, extra }));
    expect(world.lastPrompt()).toContain("Withheld by the access rules");
    const stored = await world.rows(sql`select details from threadline.messages where key like ${`${world.id}/%`}`);
    expect(seenByModel(world) + JSON.stringify(stored)).not.toContain(SECRET);
  });

  test("of someone who is let in is read, and their id is not stored", async ({ start }) => {
    const world = await start({ env: { ALLOW_ROLES: ROLE[name] } });
    const roles = [ROLE[name]];
    const extra = QUOTING[way](world[name].say(SECRET, { user, roles }), user);
    await world.ask(world[name].mention("What about this?", { roles, extra }));
    expect(world.lastPrompt()).toContain(SECRET);
    const stored = await world.rows(sql`select details from threadline.messages where key like ${`${world.id}/%`}`);
    expect(JSON.stringify(stored)).not.toContain(user);
  });
});

/** Has the bot read a thread in which `writer` spoke and was quoted, as context and with its tool. */
async function readThread(world, name, writer, roles = []) {
  const platform = world[name];
  const root = platform.say("An ordinary start", { roles });
  const theirs = platform.reply(root, SECRET, writer);
  const quoting = QUOTING[name === "slack" ? "slack forward" : "discord reply"];
  if (writer.user) platform.reply(root, "As they say", { roles, extra: quoting(theirs, writer.user) });
  const read = await callTool(world, platform.reply(root, "Read", { mention: true, roles }), "read_conversation", {});
  const context = world.model.calls[0].prompt;
  for (const each of [context, JSON.stringify(read)]) expect(each).toContain("An ordinary start");
  return [context, JSON.stringify(read)].map((each) =>
    each.includes(SECRET) ? "read" : /withheld/i.test(each) && "withheld",
  );
}

describe.concurrent.each(PLATFORMS)("on %s, chatter", (name) => {
  const user = STRANGER[name];

  test.for(rulesOf(name))("by someone whom %s refuses is withheld", async ([, env, theirs, roles], { start }) => {
    const world = await start({ env });
    expect(await readThread(world, name, { user, roles: theirs }, roles)).toEqual(["withheld", "withheld"]);
  });

  test.for(rulesOf(name))("under %s and ALLOW_BYSTANDERS", async ([rule, env, theirs, roles], { start }) => {
    const world = await start({ env: { ...env, ALLOW_BYSTANDERS: "true" } });
    const expected = rule === "ALLOW_ROLES" ? "read" : "withheld";
    expect(await readThread(world, name, { user, roles: theirs }, roles)).toEqual([expected, expected]);
  });

  test("by an app needs no place on an allow list", async ({ start }) => {
    const world = await start({ env: { ALLOW_ROLES: ROLE[name] } });
    expect(await readThread(world, name, { bot: true }, [ROLE[name]])).toEqual(["read", "read"]);
  });
});

test("chatter whose author cannot be looked up is withheld", async ({ start }) => {
  const world = await start({ env: { DENY_ROLES: ROLE.discord } });
  const user = STRANGER.discord;
  world.discord.disturb(({ name, args }) => (/members/.test(name) && args.user === user ? { status: 500 } : undefined));
  expect(await readThread(world, "discord", { user })).toEqual(["withheld", "withheld"]);
});

test.for([
  [{}, "withheld"],
  [{ ALLOW_EXTERNAL: "true" }, "read"],
  [{ ALLOW_BYSTANDERS: "true" }, "read"],
])("with %j, the words of another organisation's people are %s", async ([env, expected], { start }) => {
  const world = await start({ env });
  world.slack.declareOutsider("UOUT");
  expect(await readThread(world, "slack", { user: "UOUT", external: true })).toEqual([expected, expected]);
});
