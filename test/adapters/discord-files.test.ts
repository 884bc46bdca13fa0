import { expect, test } from "vitest";
import { setUp } from "./discord-stage.ts";

const files = [{ name: "notes.txt", mimeType: "text/plain", data: "Some notes" }];
const UNAVAILABLE = { name: "FileUnavailable" };

async function setUpFiles(intercept?) {
  const stage = await setUp(undefined, intercept);
  async function download(question, from = question, changes = {}) {
    const file = { ...from.attachments[0], ...changes };
    return (await stage.adapter.files.download(question, file, from.id, new AbortController().signal)).text();
  }
  return { ...stage, download };
}

test("lists a message's files, voice notes, and those of a forward or a command", async () => {
  const { discord, hear, download } = await setUpFiles();
  const original = discord.dm("", { files: [{ ...files[0], isVoice: true }] });
  const { raw } = discord.messages(original)[0];
  const listed = { id: raw.attachments[0].id, name: "notes.txt", mimeType: "text/plain", size: 10, isVoice: true };
  expect((await hear(original)).attachments).toMatchObject([listed]);
  const forward = await hear(discord.mention("See", { files, extra: { message_snapshots: [{ message: raw }] } }));
  expect(forward.attachments).toMatchObject([{ isVoice: undefined }, listed]);
  const command = await hear(discord.command("Read it", { files }));
  expect([command.text, await download(command)]).toEqual(["Read it", "Some notes"]);
});

test("sends the file host no token, and asks the API nothing while the URL works", async () => {
  const tokens = [];
  const { discord, hear, download, routes } = await setUpFiles(({ headers }) => {
    tokens.push(headers.get("authorization"));
  });
  expect(await download(await hear(discord.dm("Read", { files })))).toBe("Some notes");
  expect([tokens, routes()]).toEqual([[null], ["GET /attachments/:file"]]);
});

test("renews an expired URL, wherever in the conversation its message is", async () => {
  const { discord, hear, download } = await setUpFiles();
  for (const first of [discord.mention("Read", { files }), discord.forumPost("Read", { files })]) {
    const [starter, reply] = [await hear(first), await hear(discord.reply(first, "Again", { files }))];
    discord.expireFiles();
    for (const question of [starter, reply]) {
      for (const from of [starter, reply]) expect(await download(question, from)).toBe("Some notes");
    }
  }
});

test("a deleted file is unavailable, and a failing host may be tried again", async () => {
  const { discord, hear, download } = await setUpFiles();
  const sent = discord.dm("Read", { files });
  const question = await hear(sent);
  discord.disturb(() => ({ status: 503 }));
  await expect(download(question)).rejects.toMatchObject({ trouble: { kind: "uncertain" } });
  discord.disturb();
  discord.remove(sent);
  await expect(download(question)).rejects.toMatchObject(UNAVAILABLE);
});

test("opens no other host, directly or by a redirect", async () => {
  const elsewhere = "http://127.0.0.1:2/file";
  const asked = [];
  const { discord, hear, download } = await setUpFiles(({ url }) => {
    asked.push(url);
    return Response.redirect(elsewhere);
  });
  const question = await hear(discord.dm("Read", { files }));
  await expect(download(question, question, { url: elsewhere })).rejects.toMatchObject(UNAVAILABLE);
  await expect(download(question)).rejects.toMatchObject(UNAVAILABLE);
  expect(asked).toEqual([question.attachments[0].url]);
});
