import { setTimeout as sleep } from "node:timers/promises";
import { answerOf, confirm, type Errand, errand, fileErrand, forget, toolErrand, until } from "../errands.ts";
import { channelRoom, chatRoom, type InteractiveRoom, platformRoom, type Room } from "../rooms.ts";
import type { Stage } from "../stage.ts";
import { type Client, openChannel, openTab } from "../web-client.ts";

const POLL_MS = 100;
const PEOPLE = 20;

async function begin(room: Room, task: Errand): Promise<Errand> {
  await (await room.write(task.question, task.file))();
  return task;
}

const ask = async (room: Room, task: Errand) => confirm(room, await begin(room, task), POLL_MS);

const VISITS: ((room: InteractiveRoom) => Promise<unknown>)[] = [
  (room) => ask(room, errand()),
  (room) => ask(room, errand([answerOf(3000, { chunkChars: 200, chunkMs: 200 })])),
  (room) => ask(room, toolErrand("look_up", { calls: 2 })),
  (room) => ask(room, toolErrand("mcp_look_up_order")),
  (room) => ask(room, fileErrand(20_000)),
  async (room) => {
    const task = await begin(room, toolErrand("refund"));
    await (await until("an approval", room.approval, POLL_MS))();
    await confirm(room, task, POLL_MS);
  },
  async (room) => {
    const task = await begin(room, errand([answerOf(300, { hangAfterChunks: 5 })]));
    await until("the first words", room.shown, POLL_MS);
    await (await room.stop())();
    await until("the model's request to end", () => task.asked.last?.open === false, POLL_MS);
    forget(task);
  },
];

/** People who come, do one thing and go. Each visit throws unless the bot did its part. */
export function createTraffic({ origin, slack, discord }: Stage, web: Client) {
  const freeChannels: string[] = [];
  const onSlack = (turn: number) => platformRoom(origin, slack, "mention", `U0SOAK${1000 + (turn % PEOPLE)}`);
  const onDiscord = (turn: number) =>
    platformRoom(origin, discord, "mention", `12000000000000${1000 + (turn % PEOPLE)}`);

  /** Channels are used again, so that their histories grow and get summarised. */
  async function inChannel(use: (name: string) => Promise<unknown>) {
    const name = freeChannels.shift() ?? crypto.randomUUID();
    await use(name);
    // A stopped turn may still be writing its last edition.
    await sleep(2000);
    freeChannels.push(name);
  }

  const visit = (room: InteractiveRoom, turn: number) => VISITS[turn % VISITS.length]?.(room).finally(room.close);

  // Their number shares no factor with that of the visits, so that every pair comes up.
  const ways: ((turn: number) => Promise<unknown> | undefined)[] = [
    (turn) => visit(onSlack(turn), turn),
    (turn) => visit(onDiscord(turn), turn),
    (turn) => inChannel(async (name) => visit(await channelRoom(web, name), turn)),
    (turn) => ask(chatRoom(web, turn % 2 ? "json" : "stream"), errand()),
    () =>
      inChannel(async (name) => {
        const tab = await openTab(web, await openChannel(web, name));
        await sleep(5000).finally(tab.close);
      }),
  ];

  return {
    mixed: (turn: number) => ways[turn % ways.length]?.(turn),
    /** The cheapest turns that add an entry to each cache. */
    filling: (turn: number) => ask(turn % 4 ? onDiscord(turn) : onSlack(turn), errand([answerOf(10)])),
  };
}
