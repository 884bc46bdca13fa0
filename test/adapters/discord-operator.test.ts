import { describe, expect, test } from "vitest";
import { setUp } from "./discord-stage.ts";

describe("inspect", () => {
  test("gives what the socket gives, whatever server the link claims", async () => {
    const { discord, adapter, hear } = await setUp();
    const mention = discord.mention("Hello");
    for (const sent of [mention, discord.reply(mention, "More"), discord.dm("Psst")]) {
      const heard = await hear(sent);
      const { message, why, workspaceId } = await adapter.history.inspect(
        discord.linkTo(sent).replace(discord.guildId, "1"),
      );
      // Only events carry roles.
      expect(message).toEqual({ ...heard, author: { ...heard.author, roles: undefined } });
      expect([why, workspaceId]).toEqual([undefined, heard.workspaceId]);
    }
    expect(adapter.history.inspect("https://example.slack.com/archives/C1/p1")).toBeUndefined();
  });

  test("names the reason why a message gives nothing", async () => {
    const { discord, adapter, turn } = await setUp();
    const why = async (sent) => (await adapter.history.inspect(discord.linkTo(sent))).why;
    const mention = discord.mention("Hello");
    const { show, last } = await turn(mention);
    await show({ text: "An answer" });
    expect(await why(last())).toContain("bot's own");
    expect(await why(discord.say("Lunch?"))).toContain("does not mention");
    expect(await why(discord.mention("Beep", { bot: true }))).toContain("allowBots");
    expect(await why(discord.mention("Pinned", { extra: { type: 6 } }))).toContain("system message");
    expect(await why(discord.reply(mention, ""))).toContain("Message Content Intent");
    expect((await adapter.history.inspect("https://discord.com/channels/1/2")).why).toContain("Copy Message Link");
    expect((await adapter.history.inspect("https://discord.com/channels/1/2/3")).why).toContain(
      "channel or thread was deleted",
    );

    const link = discord.linkTo(mention);
    discord.remove(mention);
    expect((await adapter.history.inspect(link)).why).toContain("message was deleted");
    discord.disturb(() => ({ status: 403, code: 50001 }));
    expect((await adapter.history.inspect(link)).why).toContain("no access");
    discord.disturb(() => ({ drop: "request" }));
    expect((await adapter.history.inspect(link)).why).toContain("did not answer");
  });
});

describe("address", () => {
  test("names the conversation that a message in a thread or DM belongs to", async () => {
    const { discord, adapter, hear } = await setUp();
    const reply = await hear(discord.reply(discord.say("Root"), "Reply"));
    expect(reply).toMatchObject(
      await adapter.directory.address({ channelId: discord.channelId, threadId: reply.threadId }),
    );
    expect(reply).toMatchObject(await adapter.directory.address({ channelId: reply.threadId }));
    expect(await hear(discord.dm("Hi"))).toMatchObject(
      await adapter.directory.address({ channelId: discord.dmChannelId }),
    );
    const { place, workspaceId } = await adapter.directory.address({ channelId: discord.channelId });
    expect([place, workspaceId]).toEqual([{ channel: discord.channelId }, discord.guildId]);
  });

  test("refuses a place that cannot be written to", async () => {
    const { discord, adapter } = await setUp();
    const { channelId, forumChannelId, dmChannelId } = discord;
    for (const target of [
      { channelId: "1" },
      { channelId: "general" },
      { channelId: forumChannelId },
      { channelId, workspaceId: "1" },
      { channelId, threadId: dmChannelId },
    ]) {
      await expect(adapter.directory.address(target)).rejects.toMatchObject({ trouble: { kind: "forbidden" } });
    }
  });
});
