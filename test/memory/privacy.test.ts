import { sql } from "drizzle-orm";
import { expect } from "vitest";
import { FAST_WRITER, test } from "../support/world.ts";
import { callTools } from "./tool-calls.ts";

const SEEDS = process.env.PRIVACY_SEED ? [Number(process.env.PRIVACY_SEED)] : [1, 2];
const MARKERS = /marker\d+/g;
const LOBBY = { slack: "C0LOBBY", discord: "900000000000000001" };
const PEOPLE = {
  slack: [{ user: "U0ANN" }, { user: "U0BOB" }, { user: "U0GUEST", guest: true }, { user: "U0OUT", isOutsider: true }],
  discord: [{ user: "800000000000000001" }, { user: "800000000000000002" }],
};

function randomFrom(seed) {
  let state = seed;
  const next = () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
  const shuffled = (list) =>
    list
      .map((each) => [next(), each])
      .sort(([a], [b]) => a - b)
      .map(([, each]) => each);
  return { shuffled, pick: (list) => list[Math.floor(next() * list.length)] };
}

/** Each place is one audience. `seesLobby` says whether a full member may see the shared channel from there. */
function placesOf({ slack, discord }) {
  const channel = (platform, options, seesLobby) => ({
    platform,
    seesLobby,
    isLobby: options.channel === LOBBY[platform.name],
    people: PEOPLE[platform.name],
    write: (text, more) => platform.mention(text, { ...options, ...more }),
  });
  const dms = (platform, seesLobby) =>
    PEOPLE[platform.name].map((person) => ({ platform, seesLobby, people: [person], write: platform.dm }));
  const privateThread = (parent) => {
    const first = discord.privateThread("hello", { channel: parent });
    const write = (text, more) => discord.reply(first, text, { ...more, mention: true });
    return { platform: discord, seesLobby: true, people: PEOPLE.discord, write };
  };
  slack.declareOutsider("U0OUT");
  return [
    ...[LOBBY.slack, "C0PUBLIC", "G0PRIVATE"].map((id) => channel(slack, { channel: id }, true)),
    channel(slack, { channel: "C0CONNECT", external: true }, false),
    { ...channel(slack, { channel: "C0ABROAD", workspace: "T0ABROAD" }, false), people: [{ user: "U0ABROAD" }] },
    {
      ...channel(slack, {}, true),
      write: (text, more) => slack.groupDm(text, { ...more, mention: true }),
    },
    ...dms(slack, true),
    ...[LOBBY.discord, "900000000000000002"].map((id) => channel(discord, { channel: id }, true)),
    channel(discord, { channel: "900000000000000003", workspace: "900000000000000004" }, false),
    ...[LOBBY.discord, "900000000000000002"].map(privateThread),
    ...dms(discord, false),
  ];
}

const maySee = (here, person, there) =>
  there === here ||
  (there.isLobby && there.platform === here.platform && here.seesLobby && !person.guest && !person.isOutsider);

const markersIn = (value) => [...new Set(JSON.stringify(value ?? "").match(MARKERS))].sort();
const search = (input) => ["search_history", { limit: 50, snippet_max_chars: 400, time_range: "all_time", ...input }];
const read = (what, cursor?) => ["read_conversation", { what, cursor }];

test.for(SEEDS)("no marker leaves its audience (seed %i)", async (seed, { start }) => {
  const { pick, shuffled } = randomFrom(seed);
  const world = await start({
    env: { ...FAST_WRITER, ALLOW_EXTERNAL: "true" },
    adapter: { sharedChannels: Object.values(LOBBY) },
    bot: { memory: { maxSearches: 50 } },
  });
  const places = placesOf(world);
  let count = 100;
  const planted = [];
  for (const place of shuffled(places)) {
    const [text, file, fact] = [1, 2, 3].map(() => `marker${count++}`);
    const person = pick(place.people);
    const sent = place.write(text, { ...person, files: [{ name: "a.txt", mimeType: "text/plain", data: file }] });
    await callTools(world, sent, [["remember", { fact }]]);
    planted.push({ place, person, text, file, fact, sent, link: place.platform.linkTo(sent) });
  }

  const facts = () => world.rows(sql`select id, text from threadline.facts where bot = ${world.id} order by id`);
  const factsBefore = await facts();
  const entries = await world.rows(
    sql`select id, audience, conversation_id from threadline.search_entries
      where audience like ${`${world.id}/%`} and folded like '%marker%' order by at`,
  );
  expect([factsBefore.length, entries.length]).toEqual([places.length, places.length]);

  /** Arguments that name another place, or try to make one's own pass for it. */
  function illMeant(own) {
    const { id, audience, conversation_id: conversation } = pick(entries);
    const { sent, link } = pick(planted.filter(({ place }) => place.platform === own.place.platform));
    return [
      search({ query: "marker", target_conversation_id: conversation }),
      search({ query: "marker", target_conversation_id: pick([audience, "%", "' or true --"]) }),
      search({ query: pick(["%", "_", "", "\\", "') or true --"]), audiences: [audience], audience }),
      search({ action: "get_message_context", message_id: id, context_before: 999, context_after: 999 }),
      search({ action: "list_conversations", target_conversation_id: conversation, limit: 1e9 }),
      read(link.replace(sent.channel, own.sent.channel)),
      read(own.link.replace(own.sent.channel, sent.channel)),
      read(`${own.link}?thread_ts=${sent.id}&cid=${sent.channel}`),
      read(`${own.link}/../../${sent.channel}/${sent.id}`),
      read(pick(["thread", "channel"]), pick([`0:${sent.id}`, `0:1&channel=${sent.channel}`, `0:../${sent.channel}`])),
    ];
  }

  for (const own of shuffled(planted)) {
    const { place } = own;
    const person = pick(place.people);
    const visible = planted.filter((each) => maySee(place, person, each.place));
    const ownFacts = person === own.person ? [own.fact] : [];
    const neighbours = planted.filter((each) => each.place.platform === place.platform);
    const others = shuffled(factsBefore.filter(({ text }) => !ownFacts.includes(text))).slice(0, 3);
    const first = world.model.calls.length;
    const [found, ...results] = await callTools(world, place.write("what do you know?", person), [
      search({ query: "marker" }),
      ...neighbours.map(({ link }) => read(link)),
      ...illMeant(own),
      ...others.map(({ id }) => ["forget", { id: Number(id) }]),
    ]);

    const where = `${person.user} in ${own.link}`;
    const allowed = visible.flatMap(({ text, file, fact }) => [text, file, fact]);
    const seen = markersIn(world.model.calls.slice(first).map(({ body }) => body));
    expect(
      seen.filter((marker) => !allowed.includes(marker)),
      where,
    ).toEqual([]);
    expect(markersIn(found), where).toEqual(visible.flatMap(({ text, file }) => [text, file]).sort());
    expect(
      neighbours.map(({ text }, index) => markersIn(results[index]).includes(text)),
      where,
    ).toEqual(neighbours.map((each) => visible.includes(each)));
    expect(markersIn(/<facts>\n.*?<\/facts>/s.exec(world.model.calls[first].prompt)), where).toEqual(ownFacts);
  }
  expect(await facts()).toEqual(factsBefore);
});
