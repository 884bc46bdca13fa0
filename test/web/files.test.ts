import { createHash, randomBytes } from "node:crypto";
import { expect } from "vitest";
import { view } from "../console/support.ts";
import { png } from "../media/support.ts";
import { test } from "./support.ts";

const digest = (bytes) => createHash("sha256").update(new Uint8Array(bytes)).digest("hex");

test("a file of several parts comes back whole, and the model reads a log's end and sees an image", async ({
  open,
}) => {
  const world = await open();
  const { admin } = world;
  const log = Buffer.concat([Buffer.alloc(8_500_000, "a line\n"), Buffer.from("the last line")]);
  const fileIds = [await admin.upload("big.log", "", log), await admin.upload("a.png", "image/png", png(100))];
  await admin.say("", { fileIds });
  await world.idle();
  for (const text of ["the last line", "data:image/png"])
    expect(JSON.stringify(world.model.calls[0].body)).toContain(text);
  const other = await world.join("Second");
  expect((await other.entries())[0].files).toMatchObject([
    { name: "big.log", size: log.length },
    { mimeType: "image/png" },
  ]);
  expect(digest(await (await other.fetch("GET", `${other.general}/files/${fileIds[0]}`)).arrayBuffer())).toBe(
    digest(log),
  );
  await expect(admin.call("DELETE", `${admin.general}/uploads/${fileIds[1]}`)).rejects.toThrow("409");
  await expect(admin.call("PUT", `${admin.general}/uploads/${fileIds[1]}/parts/0`, png(100))).rejects.toThrow("409");
});

test.for(["text/html", "image/svg+xml", "application/pdf", "image/png\r\nx: y"])(
  "a file of type %j cannot run as a page",
  async (type, { open }) => {
    const { admin } = await open();
    const id = await admin.upload('../é"\r\n.html', type, Buffer.from("<script>alert(1)</script>"));
    const { headers } = await admin.fetch("GET", `${admin.general}/files/${id}`);
    expect(Object.fromEntries(headers)).toMatchObject({
      "content-type": type.startsWith("image/png") ? "image/png" : "application/octet-stream",
      "content-disposition": "attachment; filename*=UTF-8''.._%C3%A9%22__.html",
      "content-security-policy": "default-src 'none'; sandbox",
      "x-content-type-options": "nosniff",
    });
  },
);

test("an oversized or unfinished upload is refused clearly, and the draft stays", async ({ open }) => {
  const { admin } = await open();
  const begin = (size) => admin.call("POST", `${admin.general}/uploads`, { name: "a.bin", mimeType: "", size });
  await expect(begin(50 * 2 ** 20 + 1)).rejects.toThrow("413 a.bin is over the limit of 50 MB.");
  await expect(begin(0)).rejects.toThrow("the file is empty");
  const { id } = await begin(4_000_010);
  const part = (number, size) => admin.call("PUT", `${admin.general}/uploads/${id}/parts/${number}`, randomBytes(size));
  await expect(part(1, 11)).rejects.toThrow("413");
  await expect(part(1, 9)).rejects.toThrow("400 This part has 9 of its 10 bytes.");
  await expect(part(2, 1)).rejects.toThrow("404");
  await Promise.all([part(1, 10), part(1, 10)]);
  await admin.call("PUT", `${admin.general}/draft`, { text: "See this", fileIds: [id] });
  await expect(admin.say("See this", { fileIds: [id] })).rejects.toThrow("409 a.bin was not uploaded to its end.");
  expect(await admin.call("GET", admin.general)).toMatchObject({ entries: [], draft: { text: "See this", files: [] } });
});

test("a removed upload leaves nothing in the file store", async ({ open }) => {
  const { admin, stores } = await open();
  const id = await admin.upload("a.txt", "text/plain", Buffer.from("words"));
  await admin.call("DELETE", `${admin.general}/uploads/${id}`);
  expect(await stores.files.get(`uploads/${id}/0`)).toBeUndefined();
});

test("dictation goes through the transcription model, within limits", async ({ open }) => {
  const doGenerate = async ({ audio, mediaType }) => ({ text: `${audio.length} bytes of ${mediaType}` });
  const { admin } = await open({ bot: { media: { transcription: { doGenerate } } } });
  const dictate = (size, type = "audio/wav", who = admin) =>
    who.fetch("POST", `${who.workspace}/transcriptions`, randomBytes(size), { headers: { "content-type": type } });
  expect(await (await dictate(5, "audio/webm;codecs=opus")).json()).toEqual({ text: "5 bytes of audio/webm" });
  const refused = [
    dictate(5, "text/plain"),
    dictate(0),
    dictate(4_000_001),
    dictate(5, "audio/wav", (await open()).admin),
  ];
  expect((await Promise.all(refused)).map(({ status }) => status)).toEqual([415, 400, 413, 501]);
  let status = 200;
  for (let count = 0; count < 200 && status === 200; count++) ({ status } = await dictate(5));
  expect(status).toBe(429);
});

test("dictation counts against a budget, and stops when that is spent", async ({ open }) => {
  const transcription = { modelId: "ears", doGenerate: async () => ({ text: "Hello", durationInSeconds: 10 }) };
  const world = await open({ bot: { media: { transcription }, limits: { user: { tokensPerDay: 700 } } } });
  const { admin } = world;
  const headers = { "content-type": "audio/wav" };
  const dictate = () => admin.fetch("POST", `${admin.workspace}/transcriptions`, randomBytes(100_000), { headers });
  expect([(await dictate()).status, (await dictate()).status, (await dictate()).status]).toEqual([200, 200, 429]);
  const { sum } = await view(world, "overview");
  expect(sum).toMatchObject({ turns: 0, unpriced: 2, outsideTokens: sum.inputTokens + sum.outputTokens });
  expect(sum.outsideTokens).toBeGreaterThan(600);
});
