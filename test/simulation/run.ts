import { isDeepStrictEqual } from "node:util";
import { sleep } from "../../lib/support/time.ts";
import { createChatStage } from "./chat-stage.ts";
import { Clock, STORES, WORLD } from "./clock.ts";
import { createFaults } from "./faults.ts";
import { createFleet } from "./fleet.ts";
import { current } from "./globals.ts";
import { judge } from "./judge.ts";
import { createModel } from "./model.ts";
import { createPeople } from "./people.ts";
import { createRandom } from "./random.ts";
import type { Conversation, Seen } from "./stage.ts";
import { createWebStage } from "./web-stage.ts";

/** Longer than the rarest sweep for a turn that nobody knows of. */
const SETTLE_WITHIN_MS = 45 * 60_000;
/** Only calls to the platform show that a notice about an unstored message is on its way. This outlasts any rate limit. */
const TELL_WITHIN_MS = 75_000;
/** Longer than any call can be on its way, and than any time-out of one. */
const QUIET_MS = 16_000;
/** No multiple of a polling interval, or a poll could be under way at every look. */
const LONGEST_WAIT_MS = 59_950;

const EXCUSES = {
  unproven: "a dead owner's message that nothing showed to be the turn's was left",
  frozen: "a write from a process that froze inside the call",
  "held up": "a write that was held up past its time limit, or that the network repeated",
};

const rowsOf = ({ clock, stores }, query: string) => clock.outside(() => stores.rows(query), STORES);
const ask = (run, query: string) => run.clock.within(STORES, () => rowsOf(run, query));

/** Lets time pass until the people are done and the bot has nothing left to do. */
async function settle(run, people): Promise<void> {
  const { clock, faults, fleet } = run;
  const isOpen = async () => (await ask(run, "select from threadline.lanes where wake_at is not null")).length > 0;
  const mayStillTell = () =>
    run.unstored.some(({ isLastTry }) => isLastTry) && clock.now < run.calledAt + TELL_WITHIN_MS;
  const isCalm = () =>
    people.isDone() && !(run.stage.name === "slack" && mayStillTell()) && fleet.isSteady() && !run.callsUnderWay;
  for (let waitMs = 1000; !run.problems.length; waitMs = Math.min(LONGEST_WAIT_MS, waitMs * 1.3)) {
    await sleep(waitMs);
    if (isCalm() && !(await isOpen()) && isCalm()) return faults.end();
    if (clock.now > SETTLE_WITHIN_MS) run.problems.push("stuck: a lane is still open");
  }
}

async function checkNothingIsLeft(run): Promise<void> {
  const { clock, fleet, problems } = run;
  const [left] = await ask(
    run,
    `select (select count(*) from threadline.messages where turn_id is null) as "a message that waits",
      (select count(*) from threadline.turns where finished_at is null) as "a turn",
      (select count(*) from threadline.requests where status = 'open') as "a request",
      (select count(*) from threadline.jobs where result is not null) as "a job's result",
      (select count(*) from threadline.checkpoint_parts) as "a part of a checkpoint",
      (select count(*) from threadline.holds) as "a hold on a budget"`,
  );
  for (const [what, count] of Object.entries(left)) if (count) problems.push(`stuck: ${what} is left`);
  const instances = fleet.serving();
  await Promise.all(instances.map(fleet.stop));
  await sleep(QUIET_MS);
  for (const { delayMs } of instances.flatMap((instance) => clock.timersOf(instance)))
    problems.push(`stuck: a timer of ${delayMs} ms is left`);
}

/** The messages as they would be without these writes. One that was changed again since stays as it is. */
function without(writes, messages: Seen[]): Seen[] {
  const byId = new Map(messages.map((message) => [message.id, message]));
  for (const { id, before, after } of writes.toReversed())
    if (isDeepStrictEqual(byId.get(id), after)) byId.set(id, before);
  return [...byId.values()].filter(Boolean);
}

async function evidenceOf(run) {
  const { acts, model, unstored } = run;
  const stored = await ask(
    run,
    "select t.reference, t.continues, m.key, m.details->>'correction' as correction from threadline.turns t join threadline.messages m on m.turn_id = t.id where m.role = 'user'",
  );
  const actsOf = (key: string) => acts.filter(({ id }) => key.replace(/\/work$/, "").endsWith(`/${id}`));
  function lookUp(reference: string) {
    const failure = unstored.find((each) => each.reference === reference);
    if (failure) return { acts: actsOf(failure.key), isUnstored: true };
    // The turn of a click or an expiry may have gone on with the run of some questions.
    const { continues } = stored.find((row) => row.reference === reference) ?? {};
    const rows = stored.filter(
      (row) =>
        row.reference === reference ||
        row.reference === continues ||
        (continues && row.continues === continues && row.correction),
    );
    return { acts: rows.flatMap(({ key }) => actsOf(key)), isUnstored: false };
  }
  const turnOf = (act) =>
    stored.filter(({ key }) => actsOf(key).includes(act)).flatMap(({ reference }) => lookUp(reference).acts);
  const orphans = unstored
    .filter(({ isLastTry, instance }) => isLastTry && instance.isDead)
    .flatMap(({ key }) => actsOf(key));
  const tables = acts.some(({ changes }) => changes) ? await ask(run, run.stores.everyRow) : [];
  const holders = (word: string) => tables.flatMap(({ name, rows }) => (rows?.includes(word) ? name : []));
  const { generations, effects, builds } = model;
  return { generations, effects, builds, orphans, lookUp, turnOf, holders };
}

async function check(run, conversation: Conversation, evidence): Promise<void> {
  const seen = await run.stage.read(conversation);
  for (const { id, text } of seen) run.note(`SHOWN in the ${conversation.kind} (${id}): ${text.replace(/x{9,}/g, "")}`);
  let verdict = judge(conversation, seen, evidence);
  const unproven = seen.filter(({ id }) => run.stage.unproven?.().includes(id));
  const late = [
    ...run.stage.lateWrites.filter((write) => write.conversation === conversation),
    ...unproven.map((after) => ({ why: "unproven", id: after.id, before: undefined, after })),
  ];
  // A limit excuses a conversation only if taking back such writes, and nothing else, puts all of it right.
  for (const writes of verdict.problems.length ? [...late.map((write) => [write]), late] : []) {
    const second = judge(conversation, without(writes, seen), evidence);
    if (second.problems.length) continue;
    verdict = { ...second, limits: [...second.limits, ...new Set(writes.map(({ why }) => EXCUSES[why]))] };
    break;
  }
  for (const kind of ["problems", "limits", "outcomes", "corrected", "outside"]) run[kind].push(...verdict[kind]);
}

async function play(run): Promise<void> {
  const { random, faults, clock, stores } = run;
  await clock.within(STORES, () => clock.outside(stores.empty));
  const platform = random.pick(["slack", "slack", "discord", "discord", "web"]);
  run.note(`The platform is ${platform}`);
  run.stage = platform === "web" ? createWebStage(run) : await createChatStage(run, platform);
  run.model = createModel(run);
  run.fleet = createFleet(run);
  await run.fleet.start();
  await run.stage.prepare?.();
  faults.lastFor(random.span(8000, 60_000));
  const people = createPeople(run);
  people.start();
  await settle(run, people);
  if (run.problems.length) return;
  const evidence = await evidenceOf(run);
  for (const conversation of people.conversations) await check(run, conversation, evidence);
  const { problems = [], limits = [] } = run.stage.judge?.() ?? {};
  run.problems.push(...problems);
  run.limits.push(...limits);
  await checkNothingIsLeft(run);
}

/** One run. All that happens in it follows from its seed. */
export async function simulate(seed: number, stores) {
  const clock = new Clock();
  const random = createRandom(seed);
  Object.assign(current, { clock, random, variables: {} });
  const story: string[] = [];
  const note = (line: string, actor = clock.actor) =>
    story.push(`${(clock.now / 1000).toFixed(3).padStart(9)}  ${actor === WORLD ? "" : `${actor.name}: `}${line}`);
  const faults = createFaults({ random, clock, note });
  const findings = { problems: [], limits: [], outcomes: [], corrected: [], outside: [] };
  const run = {
    clock,
    random,
    stores,
    note,
    faults,
    acts: [],
    unstored: [],
    callsUnderWay: 0,
    calledAt: 0,
    takeovers: 0,
    ...findings,
  };

  const crash = (error) => run.problems.push(`crash: in ${clock.actor.name}, ${error?.stack ?? error}`);
  process.on("unhandledRejection", crash);
  await clock.run(() => play(run), crash).catch(crash);
  process.off("unhandledRejection", crash);
  return { seed, story, faults: faults.counts, ...findings };
}
