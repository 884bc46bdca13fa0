import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { expect, onTestFinished, test } from "vitest";
import { fileBody } from "../../adapters/discord/body.ts";
import { readEnvironment } from "../../lib/config/environment.ts";
import { transcriberLoader } from "../../lib/model/load.ts";
import { folderStore } from "../../lib/store/files/folder.ts";

const MEGABYTE = 2 ** 20;
const ROUNDS = 30;

setFlagsFromString("--expose-gc");
const collect = runInNewContext("gc");

async function heldMegabytes() {
  for (let pass = 0; pass < 3; pass++) {
    collect();
    await sleep(20);
  }
  return process.memoryUsage().arrayBuffers / MEGABYTE;
}

const lengthOf = async (body) => (await new Response(body).arrayBuffer()).byteLength;

test.each([
  [
    "read from a folder",
    async (bytes, folder) => {
      const store = folderStore(folder);
      await store.put("upload", bytes);
      return lengthOf(await store.get("upload"));
    },
  ],
  ["sent to Discord", (data) => lengthOf(fileBody({ name: "a.bin", mimeType: "application/octet-stream", data }, {}))],
  [
    "sent to be transcribed",
    async (audio) => {
      const fetch = async (_url, { body }) => Response.json({ text: String(await lengthOf(body)) });
      const model = await transcriberLoader("MODEL", "openai/any", readEnvironment({ OPENAI_API_KEY: "key" }), fetch)();
      const { text } = await model.doGenerate({ audio, mediaType: "audio/ogg" });
      return Number(text);
    },
  ],
])("a file that was %s is freed", async (_name, pass) => {
  const folder = await mkdtemp(join(tmpdir(), "threadline-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  const before = await heldMegabytes();
  for (let round = 0; round < ROUNDS; round++) {
    expect(await pass(new Uint8Array(MEGABYTE), folder)).toBeGreaterThanOrEqual(MEGABYTE);
  }
  expect((await heldMegabytes()) - before).toBeLessThan(ROUNDS / 3);
});
