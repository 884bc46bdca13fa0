import { Card, CardText } from "chat";
import { sql } from "drizzle-orm";
import { describe, expect } from "vitest";
import { Ownership } from "../../lib/reply/ownership.ts";
import { markFor, markIn } from "../../lib/support/mark.ts";
import { elsewhere } from "../support/elsewhere.ts";
import { calls, recorded } from "../support/tools.ts";
import { PLATFORMS, pausing, test, until, words } from "../support/world.ts";

const ANSWER = words(20, "fresh");
const stalls = { text: words(60, "stale"), hangAfterChunks: 1 };
const OPENING = stalls.text.slice(0, 16);
const isCreate = ({ name }) => /postMessage|startStream|completeUpload|^POST .*messages$/.test(name);

const isStored = (world, id) => async () => {
  const where = sql`conversation_id like ${`${world.id}/%`} and checkpoint::text like ${`%${id}%`}`;
  return (await world.rows(sql`select from threadline.turns where ${where}`)).length;
};

const storeNothing = (world) =>
  world.instance.disturbStores((store, method) =>
    store === "postgres" && ["save", "finish"].includes(method) ? "down" : undefined,
  );

async function replace(world, how = "kill") {
  await (how === "kill" ? world.instance.kill() : world.instance.stop(0));
  await world.start();
  await world.idle();
}

/** A turn whose first owner shows its first words and stalls. Unless `stores`, it records nothing. */
async function stall(world, sent, stores = false) {
  world.model.script = (_, index) => (index ? { text: ANSWER, chunkMs: 5 } : stalls);
  if (!stores) storeNothing(world);
  await world.send(sent);
  await until(() => world.texts(sent).includes(OPENING));
  const { id } = [...world.slack.botMessages(sent), ...world.discord.botMessages(sent)].at(-1);
  if (stores) await until(isStored(world, id));
}

/** Loses the first write that makes a message, and runs `meanwhile` before the bot can look for it. */
function loseFirst(fake, drop, meanwhile) {
  const { fetch } = fake;
  let state = "waiting";
  fake.disturb((call) => {
    if (state !== "waiting" || !isCreate(call)) return undefined;
    state = "lost";
    return { drop };
  });
  fake.fetch = (request) =>
    fetch(request).catch(async (error) => {
      await meanwhile();
      throw error;
    });
}

/** Each of the bot's messages with all that it ever said, or just its text if `id` is not among `others`. */
const shown = (fake, sent, ...others) =>
  fake.botMessages(sent).map(({ id, text, versions }) => (others.includes(id) ? [...new Set(versions)] : text));

/** Slack as it is documented, without its metadata, and without the state of its streams. */
const SET_UPS = [
  ["slack", "mention", () => {}],
  ["slack", "mention", (fake) => fake.hideStreamStates()],
  ["slack", "mention", (fake) => fake.dropMetadata()],
  ["slack", "dm", () => {}],
  ["slack", "dm", (fake) => fake.dropMetadata()],
  ["slack", "command", (fake) => fake.dropMetadata()],
  ["discord", "mention", () => {}],
  ["discord", "dm", () => {}],
];

describe.concurrent.each(SET_UPS)("%s %s, set-up %#", (name, action, prepare) => {
  async function begin(start, options) {
    const world = await start(options);
    const fake = world[name];
    prepare(fake);
    const sent = fake[action]("Hi");
    if (name === "discord" && action === "mention") sent.room = fake.createThread(sent);
    return { world, fake, sent, other: elsewhere(fake, sent) };
  }

  test.for(["kill", "deploy"])("a %s replaces the turn's fragment, and no other post", async (how, { start }) => {
    const { world, fake, sent, other } = await begin(start);
    const before = await other.post("Deploy started");
    await stall(world, sent, how === "deploy");
    const after = [await other.post(OPENING), await other.post(`${ANSWER} and more`)];
    await replace(world, how);
    expect(shown(fake, sent, before, ...after)).toEqual([
      ["Deploy started"],
      ANSWER,
      [OPENING],
      [`${ANSWER} and more`],
    ]);
  });

  describe.each(["request", "response"])("a lost %s", (drop) => {
    test.for([true, false])("takes no post that opens alike, with streaming %s", async (streaming, { start }) => {
      const { world, fake, sent, other } = await begin(start, { adapter: { streaming } });
      world.model.script = { text: ANSWER, chunkMs: 30 };
      let id = "";
      loseFirst(fake, drop, async () => {
        id = await other.post(`${ANSWER} and more`);
      });
      await world.ask(sent);
      const expected = [ANSWER, [`${ANSWER} and more`]];
      expect(shown(fake, sent, id)).toEqual(drop === "response" ? expected : expected.reverse());
    });
  });

  test("the watch for late writes leaves a post that comes during it", async ({ start }) => {
    const { world, fake, sent, other } = await begin(start);
    await stall(world, sent);
    await world.instance.kill();
    await world.start();
    await until(() => world.texts(sent).includes(ANSWER));
    const ids = [await other.post(OPENING), await other.post(ANSWER)];
    await world.idle();
    expect(shown(fake, sent, ...ids)).toEqual([ANSWER, [OPENING], [ANSWER]]);
  });
});

describe.concurrent.each(PLATFORMS)("%s", (name) => {
  test("a post between a dead owner's pages stays, and the surplus pages go", async ({ start }) => {
    const world = await start();
    const [fake, sent] = [world[name], world[name].dm("Hi")];
    const long = pausing(words(name === "slack" ? 3000 : 500, "stale"), 1);
    const script = { ...long.script, chunkChars: 1500, hangAfterChunks: name === "slack" ? 10 : 2 };
    world.model.script = (_, index) => (index ? { text: ANSWER } : script);
    storeNothing(world);
    await world.send(sent);
    await until(() => world.texts(sent).length);
    const id = await elsewhere(fake, sent).post("Between");
    long.go();
    await until(() => world.texts(sent).length === 3);
    await replace(world);
    expect(shown(fake, sent, id)).toEqual([ANSWER, ["Between"]]);
  });

  test.for(["request", "response"])("a file of the same name is not taken after a lost %s", async (drop, { start }) => {
    const report = recorded({}, (_, { attach }) => attach({ name: "report.csv", mimeType: "text/csv", data: "ours" }));
    const world = await start({ adapter: { toolDisplay: "hidden" }, agent: { tools: { report: report.tool } } });
    const [fake, sent] = [world[name], world[name].dm("Hi")];
    world.model.script = (_, index) => (index ? { text: "Attached." } : calls("report", { order: "a" }));
    loseFirst(fake, drop, () => elsewhere(fake, sent).upload("report.csv", "else"));
    await world.ask(sent);
    const files = fake.botMessages(sent).flatMap((message) => message.files);
    expect(files.map(({ data }) => new TextDecoder().decode(data)).sort()).toEqual(["else", "ours"]);
  });

  test("a dead owner's card is found, even without metadata", async ({ start }) => {
    const card = Card({ title: "Deploy", children: [CardText("Finished")] });
    const world = await start({ channels: { handlers: { onDirectMessage: (thread) => thread.post(card) } } });
    const [fake, sent] = [world[name], world[name].dm("Hi")];
    world.slack.dropMetadata();
    const id = await elsewhere(fake, sent).post("Deploy\nFinished");
    storeNothing(world);
    await world.send(sent);
    await until(() => world.texts(sent).length === 2);
    await replace(world);
    expect(shown(fake, sent, id)).toEqual([["Deploy\nFinished"], "Deploy\nFinished"]);
  });

  test("a dead owner's finished page and its card each keep their place, even without metadata", async ({ start }) => {
    async function onDirectMessage(thread) {
      await thread.post("First");
      await thread.post(Card({ title: "Second" }));
    }
    const world = await start({ channels: { handlers: { onDirectMessage } } });
    const sent = world[name].dm("Hi");
    world.slack.dropMetadata();
    storeNothing(world);
    await world.send(sent);
    await until(() => world.texts(sent).length === 2);
    await replace(world);
    expect(world.texts(sent)).toEqual(["First", "Second"]);
  });

  /** The first owner's writes arrive as those of an earlier release would where metadata is dropped. */
  async function beginUnmarked(start, feedback = false) {
    const world = await start({ adapter: { feedback } });
    const [fake, sent] = [world[name], world[name].dm("Hi")];
    const { fetch } = fake;
    world.slack.dropMetadata();
    fake.fetch = async (request) => {
      if (world.instances.length > 1 || request.method === "GET") return fetch(request);
      return fetch(new Request(request, { body: (await request.text()).replace(/ [\u2061-\u2064]+/g, "") }));
    };
    return { world, fake, sent };
  }

  test.for([
    ["reused by its stored id", true, [ANSWER]],
    ["left if no id was stored", false, [OPENING, ANSWER]],
  ])("a fragment with no mark is %s", async ([, stores, expected], { start }) => {
    const { world, sent } = await beginUnmarked(start);
    await stall(world, sent, stores);
    await replace(world);
    expect(world.texts(sent)).toEqual(expected);
  });

  test.runIf(name === "slack")("a fragment is known by its feedback buttons alone", async ({ start }) => {
    const { world, sent } = await beginUnmarked(start, true);
    await stall(world, sent);
    await replace(world);
    expect(world.texts(sent)).toEqual([ANSWER]);
  });

  test("a whole answer with no mark and no stored id is not posted again", async ({ start }) => {
    const { world, fake, sent } = await beginUnmarked(start);
    world.model.script = { text: ANSWER, chunkMs: 20 };
    storeNothing(world);
    await world.send(sent);
    await until(() => world.texts(sent).includes(ANSWER));
    const before = fake.botMessages(sent);
    await replace(world);
    expect(fake.botMessages(sent)).toEqual(before);
    expect(await world.statuses()).toEqual(["answered"]);
  });

  test("a message loses its mark once its id is stored, and the model never reads one", async ({ start }) => {
    const world = await start({ adapter: { feedback: false } });
    const [fake, sent] = [world[name], world[name].dm("Hi")];
    const { script, go } = pausing(ANSWER);
    world.model.script = script;
    await world.send(sent);
    await until(() => world.texts(sent).length);
    const marks = () => fake.botMessages(sent).map(({ raw }) => markIn(raw.text ?? raw.content));
    expect(marks()).toEqual([expect.any(String)]);

    const { adapter } = world.instance.bot.platforms.get(name);
    const question = { channelId: sent.channel, workspaceId: fake.teamId, place: { channel: sent.channel } };
    const { messages } = await adapter.history.read(question, { channelId: sent.channel });
    expect(messages.at(-1).text).toMatch(/^fresh[ \w]*$/);

    await until(isStored(world, fake.botMessages(sent)[0].id));
    await until(() => world.instance.storeCalls.filter((call) => call === "redis.renew").length > 0);
    go();
    await world.idle();
    expect(marks()).toEqual([undefined]);
  });
});

describe.concurrent.each([true, false])(
  "another's open stream, with states listed: %s",

  (lists) => {
    async function begin(start, options) {
      const world = await start(options);
      if (!lists) world.slack.hideStreamStates();
      const sent = world.slack.mention("Hi");
      const states = () => world.slack.botMessages(sent).map(({ text, streaming }) => [text, streaming]);
      return { world, sent, states, stream: elsewhere(world.slack, sent).stream };
    }
    const [OURS, THEIRS] = [
      [ANSWER, false],
      ["Theirs", true],
    ];

    test.for(["kill", "deploy"])("is left beside a recorded one after a %s", async (how, { start }) => {
      const { world, sent, states, stream } = await begin(start);
      await stall(world, sent, true);
      await stream("Theirs");
      await replace(world, how);
      expect(states()).toEqual([OURS, THEIRS]);
    });

    test("is left after a deploy that came before any text", async ({ start }) => {
      const { world, sent, states, stream } = await begin(start);
      world.model.script = (_, index) => (index ? { text: ANSWER } : { ...stalls, hangAfterChunks: 0 });
      await world.send(sent);
      await until(() => world.model.calls.length);
      await stream("Theirs");
      await replace(world, "deploy");
      expect(states()).toEqual([THEIRS, OURS]);
    });

    test("is left where it cannot be told from the dead owner's", async ({ start }) => {
      const { world, sent, states, stream } = await begin(start);
      await stream("Theirs");
      await stall(world, sent);
      await replace(world);
      expect(states()).toEqual([THEIRS, [OPENING, true], OURS]);
    });

    test("is left if it opens once the dead owner's has been found", async ({ start }) => {
      const { world, sent, states, stream } = await begin(start);
      await stall(world, sent);
      await world.instance.kill();
      await world.start();
      await until(() => world.texts(sent).includes(ANSWER));
      await stream("Theirs");
      await world.idle();
      expect(states()).toEqual([OURS, THEIRS]);
    });

    test.for(["request", "response"])("is told by its text after a lost %s", async (drop, { start }) => {
      const { world, sent, states, stream } = await begin(start);
      world.model.script = { text: ANSWER, chunkMs: 30 };
      loseFirst(world.slack, drop, () => stream("Theirs"));
      await world.ask(sent);
      expect(states()).toEqual(drop === "response" ? [OURS, THEIRS] : [THEIRS, OURS]);
    });
  },
);

test.concurrent("a dead owner's stream is still known after its heir closed it and died", async ({ start }) => {
  const world = await start();
  world.slack.dropMetadata();
  const sent = world.slack.mention("Hi");
  await stall(world, sent);
  await world.instance.kill();
  let isKilled = false;
  world.slack.disturb(({ name }) => {
    if (name !== "chat.stopStream" || isKilled) return undefined;
    isKilled = true;
    world.instance.kill();
    return { drop: "response" };
  });
  await world.start();
  await until(() => isKilled);
  await world.start();
  await world.idle();
  expect(world.texts(sent)).toEqual([ANSWER]);
});

test("the mark of a Discord command is the one that earlier releases wrote", () => {
  const id = "1456789012345678901";
  const digits = BigInt(id).toString(3).slice(-12);
  expect(markFor(id)).toBe(digits.replace(/\d/g, (digit) => "\u2061\u2062\u2064"[digit]));
});

test.for([
  ["after a stored post", ["post", "stream"], ["post"], ["post", "stream"]],
  ["before a stored post", ["stream", "post"], ["post"], ["post"]],
  [
    "after a stored stream and a stored post",
    ["own stream", "post", "stream"],
    ["own stream", "post"],
    ["own stream", "post"],
  ],
])("an unmarked open stream %s", ([, ids, stored, own]) => {
  const found = ids.map((id) => ({
    id,
    isOpenStream: id.includes("stream"),
    unprovenText: stored.includes(id) ? undefined : "",
  }));
  const sifted = new Ownership({ streamsAlone: true }, Date.now()).sift(found, stored, new Set());
  expect(sifted.map(({ id }) => id)).toEqual(own);
});

test("a stream whose start was lost, and which has ended since, is known by its text", async ({ start }) => {
  const world = await start();
  const sent = world.slack.mention("Hi");
  world.slack.hideStreamStates();
  world.model.script = { text: ANSWER, chunkMs: 30 };
  loseFirst(world.slack, "response", () => world.slack.expireStreams());
  expect(await world.ask(sent)).toEqual([ANSWER]);
});
