import { confirm, type Errand, errand, runErrands } from "./errands.ts";
import type { Figures } from "./measure.ts";
import { channelRoom, type InteractiveRoom, platformRoom, type Room } from "./rooms.ts";
import { openStage } from "./stage.ts";
import type { Stores } from "./stores.ts";
import { joinWeb } from "./web-client.ts";

export interface Setting {
  stores: Stores;
  isLarge: boolean;
}

export type Session = Awaited<ReturnType<typeof openSession>>;

const WARMING_TURNS = 30;

async function openSession({ isLarge }: Setting, stage: Awaited<ReturnType<typeof openStage>>) {
  runErrands(stage.model);
  const web = await joinWeb(stage.origin, stage.env.ADMIN_TOKEN);
  const rooms = {
    Slack: () => platformRoom(stage.origin, stage.slack),
    Discord: () => platformRoom(stage.origin, stage.discord),
    Web: () => channelRoom(web),
  };

  /** Times `work`, and counts what the server spends meanwhile. */
  // biome-ignore lint/suspicious/noConfusingVoidType: Most work has no figures of its own.
  async function time(work: (startedAt: number) => Promise<Figures | void>): Promise<Figures> {
    const before = await stage.usage();
    const startedAt = performance.now();
    const own = await work(startedAt);
    const ms = performance.now() - startedAt;
    const { cpuMs, storeKb } = await stage.usage();
    stage.forgetCalls();
    return { ...own, "whole ms": ms, "CPU ms": cpuMs - before.cpuMs, "kB to stores": storeKb - before.storeKb };
  }

  /** From the first request to the end of the turn. */
  async function turn(room: Room, task: Errand = errand(), prepared = room.write(task.question, task.file)) {
    const send = await prepared;
    const askedBefore = task.asked.at.length;
    const figures = await time(async (startedAt) => {
      const [respondedAt] = await Promise.all([send().then(() => performance.now()), stage.answered(1)]);
      const askedAt = task.asked.at[askedBefore] ?? Number.NaN;
      return { "response ms": respondedAt - startedAt, "to model ms": askedAt - startedAt };
    });
    await confirm(room, task);
    return figures;
  }

  async function inRoom<Result>(name: keyof typeof rooms, use: (room: InteractiveRoom) => Promise<Result>) {
    const room = await rooms[name]();
    return use(room).finally(room.close);
  }

  /** One case for each platform, each in a new conversation. */
  const onEach = (what: string, use: (room: InteractiveRoom) => Promise<Figures>) =>
    Object.fromEntries(
      (Object.keys(rooms) as (keyof typeof rooms)[]).map((name) => [`${name}, ${what}`, () => inRoom(name, use)]),
    );

  async function fill<Filled extends Room>(room: Filled, messages: number): Promise<Filled> {
    for (let stored = 0; stored < messages; stored += 2) await turn(room);
    return room;
  }

  for (let count = 0; count < WARMING_TURNS; count++) {
    for (const warm of Object.values(onEach("", turn))) await warm();
  }
  return { stage, web, isLarge, time, turn, inRoom, onEach, fill };
}

/** Gives a suite a warm server of its own, so that no suite's figures depend on which ran before it. */
export const withSession =
  (suite: (session: Session) => Promise<void>, nodeFlags?: string[], variables?: Record<string, string>) =>
  async (setting: Setting) => {
    const stage = await openStage({ ...setting.stores.env, ...variables }, nodeFlags);
    await openSession(setting, stage).then(suite).finally(stage.close);
  };
