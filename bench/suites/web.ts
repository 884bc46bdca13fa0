import assert from "node:assert/strict";
import type { ChannelView } from "../../web/protocol.ts";
import { answerOf, errand } from "../errands.ts";
import { type Cases, compare, prose } from "../measure.ts";
import { channelRoom, chatRoom } from "../rooms.ts";
import { withSession } from "../session.ts";
import { openChannel, openTab } from "../web-client.ts";

export const web = withSession(async ({ web: client, time, turn, inRoom, fill, isLarge }) => {
  const sizes = {
    short: () => errand(),
    "10000 characters each way": () => errand([answerOf(10_000)], { question: prose(10_000) }),
  };
  const answers: Cases = {};
  for (const [size, task] of Object.entries(sizes)) {
    answers[`/api/chat as JSON, ${size}`] = () => turn(chatRoom(client, "json"), task());
    answers[`/api/chat as a stream, ${size}`] = () => turn(chatRoom(client, "stream"), task());
    answers[`Channel with a tab, ${size}`] = () => inRoom("Web", (room) => turn(room, task()));
  }
  await compare("Web answers", 21, answers);

  const reads: Cases = {};
  for (const messages of [20, isLarge ? 10_000 : 1000]) {
    const name = crypto.randomUUID();
    (await fill(await channelRoom(client, name), messages)).close();
    const channel = await openChannel(client, name);
    const read = (what: string, work: () => Promise<unknown>) => {
      reads[`${what}, ${messages} messages`] = () => time(async () => void (await work()));
    };
    read("Open", async () =>
      assert.equal((await client.call<ChannelView>("GET", channel)).entries.length, Math.min(messages, 50)),
    );
    read("Open and follow", async () => (await openTab(client, channel)).close());
    read("Export as JSON", async () =>
      assert.equal((await client.call<ChannelView>("GET", `${channel}/export?format=json`)).entries.length, messages),
    );
    read("Export as Markdown", async () =>
      assert.equal(
        (await (await client.request("GET", `${channel}/export`)).text()).match(/^### /gm)?.length,
        messages,
      ),
    );
  }
  await compare("Web channels", 21, reads);
});
