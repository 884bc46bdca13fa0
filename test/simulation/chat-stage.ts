import { isDeepStrictEqual } from "node:util";
import { discord } from "../../adapters/discord/index.ts";
import { slack } from "../../adapters/slack/index.ts";
import { createFakeDiscord } from "../../testing/discord/index.ts";
import { createFakeSlack } from "../../testing/slack/index.ts";
import { current } from "./globals.ts";
import { createOtherPosts } from "./other-posts.ts";
import { eventOf, triggersOn } from "./outside.ts";
import { openSocket } from "./socket.ts";
import { type Seen, type Stage, UNSTORED } from "./stage.ts";
import { ORIGIN } from "./wire.ts";

const ACKNOWLEDGE_WITHIN_MS = 3000;

const PLATFORMS = {
  slack: { adapter: slack, createFake: createFakeSlack, pageChars: 12_000, retriesMs: [100, 60_000, 300_000] },
  // A forwarder's retries.
  discord: { adapter: discord, createFake: createFakeDiscord, pageChars: 2000, retriesMs: [500, 2000, 8000, 30_000] },
};

/** Nothing tells the bot if the network makes one of these twice, so they are repeated only by the bot itself. */
const ADDS_TEXT = /postMessage|postEphemeral|Stream$|^POST \/(webhooks|commands)/;
/** In a channel of its own, as the answer goes to the channel when no thread can be started. */
const DISCORD_THREADS = { channel: "1200000000000000042" };

const ALERTS = { slack: "C0ALERTS", discord: "1200000000000000043" };

/** Slack or Discord, by its fake. */
export async function createChatStage(run, name: "slack" | "discord"): Promise<Stage> {
  const { random, faults } = run;
  const { adapter, createFake, pageChars, retriesMs } = PLATFORMS[name];
  const fake = await createFake({ origin: `${ORIGIN}/${name}` });
  const isSocket = name === "discord" && random.chance(0.25);
  current.openSocket = (url) => openSocket(run, fake.gateway, url);
  // A fake has a channel once someone has written there.
  fake.say("Alerts go here", { channel: ALERTS[name] });
  const firsts = new Map();
  const events = [];
  const written = new Map();
  const stored = new Set();
  const lateWrites = [];
  const others = createOtherPosts(run, fake);
  const looks = new WeakMap<Response, (() => void)[]>();
  if (name === "slack" && faults.strikesAnyway("dropped metadata", name)) fake.dropMetadata();
  if (name === "slack" && random.chance(0.3)) fake.hideStreamStates();

  const firstSeen = new Map();
  const cards = new Set();
  let tellOfCard: Parameters<Stage["onCard"]>[0];

  // Discord keeps a place for a command's answer from the start, so the order there is that in which words appeared.
  function look(): void {
    for (const message of fake.messages()) {
      const { id, text, buttons } = message;
      if (!firstSeen.has(id) && !text.includes(UNSTORED)) firstSeen.set(id, firstSeen.size);
      if (!buttons.length || cards.has(id)) continue;
      cards.add(id);
      tellOfCard(text, ({ approves }) =>
        announce(fake.click(message, approves ? "Approve" : "Deny", { manager: true }), false),
      );
    }
  }
  fake.onChange(() => queueMicrotask(look));

  const seen = ({ id, text, streaming, buttons }): Seen => ({
    id,
    text,
    isOpen: streaming,
    hasButtons: buttons.length > 0,
    hadButtons: cards.has(id),
    order: firstSeen.get(id) ?? -1,
  });

  function shownIn(conversation): Map<string, Seen> {
    if (conversation.kind === "event") {
      const posts = fake.botMessages(ALERTS[name]).map(({ id }) => id);
      const own = fake.messages().filter(({ fromBot, id, thread = id }) => fromBot && posts.includes(thread));
      return new Map(own.map((each) => [each.id, seen(each)]));
    }
    const { room, channel } = firsts.get(conversation);
    const rooms = name === "discord" ? [room, channel] : [room];
    const own = rooms.flatMap(fake.botMessages).filter((each) => !others.isOther(each));
    return new Map(own.map((each) => [each.id, seen(each)]));
  }

  async function watching(why: string, call: () => Promise<Response>): Promise<Response> {
    const earlier = [...firsts.keys(), ...events].map((conversation) => [conversation, shownIn(conversation)]);
    const wereUnproven = unproven();
    const response = await call();
    for (const [conversation, before] of earlier) {
      const after = shownIn(conversation);
      for (const id of new Set([...before.keys(), ...after.keys()])) {
        const change = { why, conversation, id, before: before.get(id), after: after.get(id) };
        if (isDeepStrictEqual(change.before, change.after)) continue;
        // The write may bring the proof, too late for the successor that looked for it.
        if (wereUnproven.includes(id))
          lateWrites.push({ ...change, why: "unproven", before: undefined, after: change.before });
        lateWrites.push(change);
      }
    }
    return response;
  }

  async function serve(request: Request, method: string): Promise<Response> {
    for (const [conversation, sent] of firsts)
      if (faults.strikes("post from elsewhere", method)) await others.post(conversation, sent);
    if (/(append|stop)Stream/.test(method) && faults.strikes("expired stream", method)) {
      fake.expireStreams();
      others.onExpiry();
    }
    if (method.includes("/webhooks/") && faults.strikes("expired interaction", method)) fake.expireInteractions();
    const isLimited = faults.strikes("429", method);
    const fails = !isLimited && faults.strikes("500", method);
    if (isLimited) fake.disturb(() => ({ retryAfterMs: random.span(1000, 70_000) }));
    if (fails && random.chance(0.5)) fake.disturb(() => ({ status: 500 }));
    const response = await fake.fetch(request);
    fake.disturb();
    if (response.ok && method.endsWith("conversations.replies"))
      looks.set(response, [...firsts.values()].map(others.look));
    // A server can also fail after it has done the work.
    return fails ? new Response("Internal Server Error", { status: 500 }) : response;
  }

  function callOf(path: string, init: RequestInit, request: () => Request) {
    const route = path.replace(/^\/\w+(\/api(\/v10)?)?|\?.*/g, "").replace(/[\w.]{40,}|\d{15,}/g, (id) => id.slice(-4));
    const method = `${init.method} ${route}`;
    const call = () => serve(request(), method);
    const perform = (lateness?: string) => (lateness ? watching(lateness, call) : call());
    function onHeard(response: Response): void {
      for (const hear of looks.get(response) ?? []) hear();
    }
    return { service: "platform", name: method, perform, onHeard, mayRepeat: !ADDS_TEXT.test(method) };
  }

  const announce = (sent, isRetried: boolean) => ({
    id: sent.id,
    requests: async (retry: number) => (isRetried && isSocket ? [] : sent.webhooks({ retry })),
    acknowledge: sent.acknowledge,
    retriesMs: isRetried ? retriesMs : [],
    withinMs: ACKNOWLEDGE_WITHIN_MS,
  });

  function write(act, text: string) {
    const { conversation } = act;
    if (conversation.kind === "event") return events.push(conversation) && eventOf(act, text);
    const first = firsts.get(conversation);
    act.isPlainReply = conversation.kind === "thread" && Boolean(first) && random.chance(0.7);
    const sent = {
      dm: () => fake.dm(text),
      command: () => fake.command(text),
      thread: () =>
        first
          ? fake.reply(first, text, { mention: !act.isPlainReply })
          : fake.mention(text, name === "discord" ? DISCORD_THREADS : {}),
    }[conversation.kind]();
    if (!first) firsts.set(conversation, sent);
    written.set(act, sent);
    return announce(sent, conversation.kind !== "command");
  }

  function change(act, text?: string) {
    const mention = act.conversation.kind === "thread" && !act.isPlainReply;
    return announce(text ? fake.edit(written.get(act), text, { mention }) : fake.remove(written.get(act)), true);
  }

  function onCard(listener): void {
    tellOfCard = listener;
  }

  const read = async (conversation) => [...shownIn(conversation).values()];

  function onAccepted({ id, isEdit, isDeleted, text }, { outcome }): void {
    const act = run.acts.find((each) => each.id === id);
    if (!act) return;
    const version = isDeleted ? act.changes?.length : isEdit && /version(\d+)/.exec(text)[1];
    const change = act.changes?.[version - 1];
    if (change && !change.isStored) Object.assign(change, { isStored: true, isEarly: !stored.has(act) });
    if (outcome !== "ignored") stored.add(act);
    // A socket has no acknowledgements, so there a message counts as acknowledged once it reaches Postgres.
    if (isSocket && !change && act.kind !== "click" && act.conversation.kind !== "command")
      act.acknowledgedAt ??= run.clock.now;
  }

  /** By lane, that of its latest takeover. */
  const fences = new Map();

  function onQuery(query: string, [input], result): void {
    // What the fence turns down is not stored.
    if (query === "take_over" && result) fences.set(result.laneId, result.fence);
    const { laneId, fence } = query === "finish" ? JSON.parse(input) : {};
    if ((query === "save" && result) || fence >= (fences.get(laneId) ?? 0)) others.onStored(input);
    if (query === "accept") onAccepted(JSON.parse(input).message, result);
  }

  const unproven = () => fake.messages().flatMap((message) => (others.isUnproven(message) ? message.id : []));

  const env = { ...fake.env, ...(isSocket && { DISCORD_GATEWAY: "true" }) };
  const kinds = ["thread", "thread", "dm", "command"];
  return {
    name,
    env,
    adapter,
    kinds,
    pageChars,
    triggers: triggersOn(name, ALERTS[name]),
    lateWrites,
    onQuery,
    callOf,
    write,
    change,
    onCard,
    read,
    unproven,
    judge: others.judge,
  };
}
