import { tool } from "ai";
import * as z from "zod";
import { createVault } from "../../lib/store/vault.ts";
import { readKeyring } from "../../lib/support/keyring.ts";
import { createSafe } from "../../lib/support/safe.ts";
import { GRANTS, grantsOf } from "../../lib/tools/mcp/sign-ins.ts";
import { openCards } from "../support/tools.ts";
import { calling, startEverywhere, unique } from "./support.ts";

const inputSchema = z.object({ order: z.string() });
const tools = {
  refund: tool({ inputSchema, execute: ({ order }) => `refunded ${order}` }),
  report: tool({
    inputSchema,
    async execute({ order }, { context }) {
      await context.attach({ name: `${order}.txt`, mimeType: "text/plain", data: `about ${order}` });
      return `reported ${order}`;
    },
  }),
};

const ENCRYPTION_KEY = "k".repeat(32);

/** Makes one person on each adapter use every feature, with `secret` in all they write, next to a colleague. */
export async function plant(start) {
  const [secret, name, kept] = [unique("secret"), unique("Name"), unique("kept")];
  const digits = String(Math.random()).slice(2, 10).padEnd(8, "7");
  const ids = { slack: `U${digits}A`, discord: `13000000000${digits}` };
  const owner = unique("owner");
  const world = await startEverywhere(start, {
    env: { ENCRYPTION_KEY },
    agent: { tools, toolRules: { refund: { needsApproval: true }, schedule: { needsApproval: false } } },
    channels: {
      chatOptions: { messageHistory: { maxMessages: 10 } },
      resolveResourceId: ({ thread, message, defaultResourceId }) =>
        thread.isDM && message.author.userId === ids.slack ? owner : defaultResourceId,
    },
  });
  world.instance.bot.names.set(`slack/${world.slack.teamId}/${ids.slack}`, name);
  const theirCalls = [
    calling(["remember", { fact: secret }], ["report", { order: secret }]),
    calling(["schedule", { action: "task", when: "0 9 * * *", timeZone: "UTC", text: secret }]),
    calling(["refund", { order: secret }]),
  ];
  const threads = {};

  for (const [adapter, user] of Object.entries(ids)) {
    const platform = world[adapter];
    const extra = adapter === "discord" ? { author: { id: user, username: name } } : undefined;
    const as = { user, extra };
    const files = [{ name: `${secret}.txt`, mimeType: "text/plain", data: `${secret} inside` }];
    await world.ask(platform.dm(`${secret} privately`, { ...as, files }));
    await world.ask(platform.dm(theirCalls[0], as));
    await world.ask(platform.command(`${secret} by command`, { user }));

    // A thread that they began, which the bot reads as context, and in which both then talk to it.
    const root = platform.say(`${secret} before the bot came`, as);
    const thread = platform.reply(root, `${kept} question`, { mention: true });
    await world.ask(thread);
    const said = platform.reply(thread, `${secret} in the thread, at some length`, { ...as, mention: true });
    await world.ask(said);
    const [answer] = platform.botMessages(thread).slice(-1);
    for (const call of theirCalls) await world.ask(platform.reply(thread, call, { ...as, mention: true }));
    const quotes = (author, text) =>
      adapter === "slack"
        ? { attachments: [{ is_share: true, author_name: author, text }] }
        : { message_snapshots: [{ message: { content: text } }] };
    await world.ask(
      platform.mention(`${kept} forward`, { extra: quotes(name, `${secret} in the thread, at some length`) }),
    );
    await world.ask(platform.mention(`${kept} forward`, { extra: quotes("The bot", answer.text) }));
    await world.ask(platform.reply(thread, `${kept} ask <@${user}>`, { mention: true }));
    await world.ask(
      platform.reply(thread, calling(["read_conversation", {}], ["search_history", { query: "before" }]), {
        mention: true,
      }),
    );
    await world.ask(platform.reply(thread, calling(["refund", { order: kept }]), { mention: true }));
    threads[adapter] = { thread, said, card: openCards(platform, thread).at(-1) };
  }
  await world.ask(world.discord.click(threads.discord.card, "Approve", { user: ids.discord, manager: true }));

  const [colleague, person] = [await world.join("Colleague"), await world.join(name, { role: "admin" })];
  const bytes = (text) => new TextEncoder().encode(text);
  const says = async (client, ...message) => {
    await client.say(...message);
    await world.idle();
  };
  await says(person, secret, { fileIds: [await person.upload(`${secret}.txt`, "text/plain", bytes(secret))] });
  await says(colleague, `${kept} hello ${name}`, {
    fileIds: [await colleague.upload("a.txt", "text/plain", bytes(kept))],
  });
  for (const call of theirCalls) await says(person, call);
  await person.upload("unsent.txt", "text/plain", bytes(secret));
  await person.call("PUT", `${person.general}/draft`, { text: secret });
  await person.call("PUT", `${person.general}/todos/one`, { text: secret });
  await colleague.call("PUT", `${person.general}/todos/two`, { text: kept });
  await person.call("POST", `${person.workspace}/invites`, {});
  await person.call("POST", "/api/chat", { message: secret, conversationId: "mine" });
  await world.idle();

  const vault = createVault(world.stores.db, world.id);
  const safe = createSafe(GRANTS, { vault, keyring: readKeyring({ ENCRYPTION_KEY }), log: console });
  await safe.set(`${await grantsOf(`slack/${ids.slack}`)}shop`, {
    about: { server: "shop", signedInAt: 1 },
    token: "a-token",
  });

  return { world, secret, name, kept, owner, ids: { ...ids, web: person.id }, threads, person, colleague, vault };
}
