// Writes the fixtures in ./released. In a checkout of a release, copy this folder to test/upgrade and this file to
// test/real/record.test.ts, and run: NODE_ENV=test npx vitest run --project=real-tcp test/real/record
import { execFileSync } from "node:child_process";
import { globSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "drizzle-orm";
import { inject } from "vitest";
import { postgresUrl } from "../support/real/postgres.ts";
import { test, until, words } from "../support/world.ts";
import { IMAGE, optionsFor, script, statesOf, throughWeb, webAs } from "../upgrade/stage.ts";
import { ADMIN_TOKEN, joinWeb } from "../web/client.ts";

/** Long enough for a turn to store the ids of its messages, if it does. */
const CHECKPOINTED_MS = 4000;

const commit = execFileSync("git", ["rev-parse", "--short", "HEAD"], { encoding: "utf8" }).trim();
const MADE = `Written by commit ${commit}, through test/upgrade/record.ts. Do not edit it.`;
const write = (name, text) => writeFileSync(join("test/upgrade/released", name), text);
const pick = (from, keys) => Object.fromEntries(keys.split(" ").map((key) => [key, from[key]]));

test("the examples", () => {
  const pages = ["README.md", ...globSync("docs/**/*.md").sort()].flatMap((page) =>
    [...readFileSync(page, "utf8").matchAll(/^```[jt]s\n.*?^```/gms)].map(([example]) => `${page}\n\n${example}\n`),
  );
  write("examples.md", [`${MADE} These are all the examples in its docs.\n`, ...pages].join("\n"));
});

test("the data", async ({ start }) => {
  const runs = [];
  const world = await start(optionsFor(runs));
  const { slack, discord, model } = world;
  const states = statesOf(world);
  model.script = script;

  const admin = await joinWeb(throughWeb(world), "Admin");
  const member = await joinWeb(throughWeb(world), "Member", { role: "member" });
  const operator = webAs(world, { authorization: `Bearer ${ADMIN_TOKEN}` });
  const invite = (await operator.call("POST", "/api/admin/web/invites", {})).url.split("=")[1];
  const upload = await member.upload("notes.txt", "text/plain", Buffer.from("The key is under the mat."));
  await member.say("question-files", { fileIds: [upload] });
  await world.idle();
  await admin.say("#refund order-web");
  const { id: otherChannel } = await admin.call("POST", `${admin.workspace}/channels`, { name: "Other" });

  const files = [{ name: "receipt.png", mimeType: "image/png", data: IMAGE }];
  const sent = {
    fact: slack.dm("#remember question-fact"),
    schedule: slack.mention("#schedule question-schedule"),
    slackApproval: slack.mention("#refund order-slack"),
    discordApproval: discord.mention("#refund order-discord"),
    richApproval: slack.mention("#look_up #photo #scan #refund order-rich", { files }),
    expiringApproval: slack.mention("#refund order-expiring"),
  };
  for (const each of Object.values(sent)) await world.ask(each);
  for (let turn = 0; turn < 7; turn++) await world.ask(slack.dm(`question-${turn}`));
  await until(async () => (await world.rows(sql`select from threadline.conversations where summary <> ''`)).length);

  // From here on every answer stalls after its first words.
  model.script = (call) => (script(call).toolCalls ? script(call) : { text: words(60, "stale"), hangAfterChunks: 3 });
  const cut = {
    slackCut: slack.mention("order-cut"),
    discordCut: discord.mention("order-cut"),
    cutAfterTool: slack.mention("#ship order-after"),
  };
  sent.cutInTool = slack.mention("#hang order-in");
  for (const each of [...Object.values(cut), sent.cutInTool]) await world.send(each);
  await world.send(slack.reply(cut.slackCut, "question-queued"));
  const other = `${admin.workspace}/channels/${otherChannel}`;
  await admin.say("order-cut", {}, other);
  await until(() => Object.values(cut).every((each) => world.texts(each).join().includes("stale")));
  await until(async () => runs.includes("hang order-in") && (await admin.entries(other)).length === 2);

  await sleep(CHECKPOINTED_MS);

  // One instance is killed, and another hands its turns over as in a deploy.
  const killed = world.instance;
  await world.start();
  const handedOver = { slackHandedOver: slack.mention("order-over"), discordHandedOver: discord.mention("order-over") };
  for (const each of Object.values(handedOver)) await world.send(each);
  await until(() => Object.values(handedOver).every((each) => world.texts(each).length));
  killed.freeze();
  await world.instance.stop(0);

  const [{ name }] = await world.rows(sql`select current_database() as name`);
  const flags = ["--inserts", "--no-owner", "--schema=threadline", "--schema=threadline_meta"];
  const dump = execFileSync("pg_dump", [...flags, postgresUrl(inject("realStorePorts").postgres, name)]).toString();
  const statements = dump.replace(/^(--|\\(un)?restrict ).*\n/gm, "").replace(/;\n\n+/g, ";\n");
  write(
    "database.sql",
    `-- ${MADE}\n-- It is pg_dump ${flags.join(" ")}, without its comments.\n${statements.trim()}\n`,
  );

  const { folder } = world.stores.files;
  const outside = {
    made: `${MADE} It holds what the fake platforms, the file store and people had at the time of database.sql.`,
    at: Date.now(),
    bot: world.id,
    sent: { ...sent, ...cut, ...handedOver },
    web: { admin: admin.headers, member: member.headers, invite, upload, other },
    files: Object.fromEntries(readdirSync(folder).map((file) => [file, readFileSync(join(folder, file), "utf8")])),
    slack: pick(states.slack, "teamId botId botUserId botMention userId channelId dmChannelId channels"),
    slackApp: states.slack.app.id,
    discord: pick(states.discord, "id botUserId userId channelId serverIds members channels"),
    messages: { slack: states.slack.transcript.entries, discord: states.discord.transcript.entries },
  };
  function tagged(key, value) {
    const kind = [Map, Set, Uint8Array].find((each) => this[key] instanceof each);
    return kind ? { [kind.name]: [...this[key]] } : value;
  }
  write("outside.json", `${JSON.stringify(outside, tagged)}\n`);
});
