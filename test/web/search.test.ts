import { sql } from "drizzle-orm";
import { expect } from "vitest";
import { functionSchema } from "../../lib/store/sql/index.ts";
import { createChannels } from "../../web/server/store/channels.ts";
import { calls, callThenReport, recorded } from "../support/tools.ts";
import { test } from "./support.ts";

const search = (who, q, more = {}) => who.call("GET", `${who.workspace}/search?${new URLSearchParams({ q, ...more })}`);
const excerpts = async (who, q) => (await search(who, q)).results.map(({ excerpt }) => excerpt);

/** Writes entries with no turn. A text is a message, and nothing removes the entry. */
async function writerOf(world) {
  const channels = createChannels(world.stores.db, await functionSchema(), `${world.id}/web`);
  let sequence = 0;
  return (id, text, { channel = "general", userId = world.admin.id, ...more } = {}) => {
    const body = text && { kind: "message", author: { id: userId, name: "Writer" }, files: [], text, ...more };
    return channels.putEntry({ channelKey: channels.keyOf("main", channel), id, userId, body, sequence: ++sequence });
  };
}

test("a search finds all its words in any order, case and script, and follows edits and deletions", async ({
  open,
}) => {
  const world = await open({ agent: { tools: { look: recorded().tool } } });
  const { admin } = world;
  const write = await writerOf(world);
  const texts = [
    "Déploiement on Friday",
    "100% of a_b in C:\\temp",
    "周五发布新版本",
    "friday is no day for a déploiement",
  ];
  for (const [index, text] of texts.entries()) await write(`e${index}`, text);
  for (const [query, wanted] of [
    ["friday DÉPLOI", [3, 0]],
    ['"on friday"', [0]],
    ["temp 0% _ \\", [1]],
    ["friday %", []],
    ["friday _", []],
    ["发布", [2]],
    ["'); --", []],
  ]) {
    expect([query, await excerpts(admin, query)]).toEqual([query, wanted.map((index) => texts[index])]);
  }
  for (const query of ["", "a b", '""', "x".repeat(201)]) await expect(search(admin, query)).rejects.toThrow(/^400 \w/);

  await write("e0", "Moved to Monday");
  await write("e3", undefined);
  expect([await excerpts(admin, "friday"), await excerpts(admin, "monday")]).toEqual([[], ["Moved to Monday"]]);

  await write("long", `${"before ".repeat(20_000)}needle${" after".repeat(100)}`, {
    files: [{ id: "f", name: "plan.pdf" }],
  });
  expect(await excerpts(admin, "needle")).toEqual([expect.stringMatching(/^….{60}needle.{234}…$/)]);
  expect(await excerpts(admin, "plan.pdf")).toHaveLength(1);

  await world.admin.call("PUT", `${admin.general}/draft`, { text: "Looking it up" });
  world.model.script = callThenReport({ ...calls("look", { order: "7" }), text: "Looking it up." });
  await admin.say("call");
  await world.idle();
  const { id, position } = (await admin.entries()).at(-1);
  expect((await search(admin, "looking refunded")).results).toMatchObject([{ id, position, agent: "helper" }]);
});

test("it pages through months with no gap, and leaves out what the caller may not read", async ({ open }) => {
  const world = await open({ env: { DENY_CHANNELS: "closed" } });
  const { admin } = world;
  const other = await world.join("Other");
  const write = await writerOf(world);
  const key = `${world.id}/web/main`;
  await world.rows(sql`insert into threadline.web_channels (key, workspace_key, id, name, type)
    values (${`${key}/closed`}, ${key}, 'closed', 'closed', 'general')`);
  // More than are read without the index.
  await world.rows(sql`
    insert into threadline.web_entries (channel_key, id, position, revision, user_id, body, created_at)
    select ${key} || case when n % 200 = 0 then '/closed' else '/general' end, n, n, n, 'writer',
      jsonb_build_object('kind', 'message', 'text', case when n % 100 = 0 then 'needle ' || n else 'hay' end),
      now() - (2600 - n) * interval '5 hours'
    from generate_series(1, 2500) n`);
  await write("whisper", "A needle for one", { kind: "notice", isPrivate: true, userId: other.id });

  const found = [];
  for (let more = {}; more; ) {
    const { results, next } = await search(admin, "needle", { limit: 4, ...more });
    found.push(...results.map(({ position }) => position));
    more = next && { before: next };
  }
  expect(found).toEqual(Array.from({ length: 13 }, (_, index) => 2500 - 200 * index));
  expect(await excerpts(admin, "needle 100")).toEqual(["needle 2100", "needle 1100", "needle 100"]);
  expect(await excerpts(other, "needle one")).toEqual(["A needle for one"]);
});
