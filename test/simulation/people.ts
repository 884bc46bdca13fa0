import { sleep, within } from "../../lib/support/time.ts";
import { type Act, type Announcement, type Change, type Conversation, keyOf, UNSTORED } from "./stage.ts";

const textOf = (tag: string, version: number) => `Please see ${tag} with ${keyOf(tag, version)}`;

/** People who write and click, and the platform that tells the bot of it. */
export function createPeople(run) {
  const { clock, random, faults, stage, fleet, acts, note } = run;
  const conversations: Conversation[] = [];
  let busy = 0;

  function begin(work: Promise<unknown>): void {
    busy++;
    work.finally(() => busy--);
  }

  async function tryOnce(act: Act, { requests, acknowledge, withinMs }: Announcement, index: number, retry: number) {
    const what = `${act.kind} ${act.tag}`;
    const request = (await requests(retry))[index];
    if (faults.strikes("lost webhook", what)) return sleep(withinMs).then(() => false);
    const response = await within(withinMs, "The bot", fleet.send(request)).catch(() => undefined);
    if (!response?.ok || faults.strikes("lost acknowledgement", what)) return false;
    act.acknowledgedAt ??= clock.now;
    note(`${what} is acknowledged`);
    act.isDeclined = (await response.clone().text()).includes(UNSTORED);
    await acknowledge?.(response);
    return true;
  }

  async function deliver(act: Act, announcement: Announcement, index: number): Promise<void> {
    const { retriesMs } = announcement;
    // Commands and clicks have three seconds in all, so only what is retried can also be late or come twice.
    const strikes = (kind) => retriesMs.length > 0 && faults.strikes(kind, `${act.kind} ${act.tag}`);
    if (strikes("repeated webhook"))
      begin(sleep(random.span(1, 30_000)).then(() => tryOnce(act, announcement, index, 0)));
    await sleep(strikes("delayed webhook") ? random.span(300, 20_000) : random.between(5, 60));
    for (let retry = 0; !(await tryOnce(act, announcement, index, retry)) && retry < retriesMs.length; retry++) {
      await sleep(retriesMs[retry]);
    }
  }

  async function perform(fields: Omit<Act, "writtenAt">, announce: (act: Act) => Announcement): Promise<void> {
    const act = { ...fields, writtenAt: clock.now };
    acts.push(act);
    act.conversation.acts.push(act);
    const announcement = announce(act);
    act.id = announcement.id;
    const details = [act.tool, act.isLong && "long", act.isPlainReply && "no mention", act.approves && "approves"];
    note(`${act.kind} ${act.tag} in the ${act.conversation.kind} ${details.filter(Boolean).join(", ")}`);
    await announceOf(act, announcement);
  }

  async function announceOf(act, announcement: Announcement): Promise<void> {
    const { length } = await announcement.requests(0);
    await Promise.all(Array.from({ length }, (_, index) => deliver(act, announcement, index)));
  }

  /** A change that follows at once often overtakes its message. */
  async function change(act: Act, kinds: Change["kind"][]): Promise<void> {
    act.changes = [];
    for (const kind of kinds) {
      await sleep(random.span(2, 12_000));
      const version = act.changes.push({ kind, tag: act.tag });
      note(`${kind} of ${act.tag}`);
      begin(announceOf(act.changes.at(-1), stage.change(act, kind === "edit" ? textOf(act.tag, version) : undefined)));
    }
  }

  async function converse(conversation: Conversation, count: number): Promise<void> {
    await sleep(random.between(0, 1500));
    for (let index = 0; index < count; index++) {
      const isStop = index > 0 && conversation.acts.every(({ kind }) => kind !== "stop") && random.chance(0.15);
      const tag = `${isStop ? "s" : "q"}${acts.length + 1}`;
      // The trigger has no approver.
      const waiting = conversation.kind === "event" ? "build" : "ship";
      const asking = { tool: random.pick([undefined, undefined, undefined, "refund", "refund", "build", waiting]) };
      const fields = isStop ? { kind: "stop" } : { kind: "question", isLong: random.chance(0.25), ...asking };
      begin(perform({ ...fields, conversation, tag }, (act) => stage.write(act, isStop ? "stop" : textOf(tag, 0))));
      if (!isStop && stage.change && !["command", "event"].includes(conversation.kind) && random.chance(0.3)) {
        const edits = random.pick([[], ["edit"], ["edit"], ["edit", "edit"]]);
        // Nobody can reply to what is gone.
        const mayDelete = index > 0 || count === 1 || conversation.kind === "dm";
        const deletes = mayDelete && (!edits.length || random.chance(0.3));
        begin(change(acts.at(-1), deletes ? [...edits, "deletion"] : edits));
      }
      await sleep(random.span(50, 7000));
    }
  }

  /** Some cards are left to expire, and some are clicked twice. */
  async function decide(text: string, click: (act: Act) => Announcement): Promise<void> {
    const { conversation, tag } = acts.find((act) => act.tag === /q\d+/.exec(text)[0]);
    for (let clicks = random.pick([0, 1, 1, 1, 1, 1, 2, 2]); clicks > 0; clicks--) {
      await sleep(random.span(100, 6000));
      begin(perform({ kind: "click", conversation, tag, approves: random.chance(0.8) }, click));
    }
  }

  return {
    conversations,
    isDone: () => busy === 0,
    start() {
      stage.onCard((text, click) => begin(decide(text, click)));
      const kinds = new Set([random.pick(stage.kinds), ...(random.chance(0.3) ? [random.pick(stage.kinds)] : [])]);
      for (const kind of kinds) {
        conversations.push({ kind, acts: [] });
        begin(converse(conversations.at(-1), random.pick(kinds.size > 1 ? [1, 2] : [1, 2, 3, 3, 4])));
      }
      if (!stage.triggers || !random.chance(0.3)) return;
      conversations.push({ kind: "event", acts: [] });
      begin(converse(conversations.at(-1), 1));
    },
  };
}
