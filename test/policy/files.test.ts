import { describe, expect } from "vitest";
import { fileTokens } from "../../lib/policy/file-tokens.ts";
import { bytesOf } from "../media/support.ts";
import { test } from "../support/world.ts";
import { ends, holdsOf, modelOf, says, usedOf } from "./support.ts";

const answering = (output = 100) => modelOf("m", () => [says("Done."), ends(1000, output)]);
const pdfOf = (object, count) => Buffer.from(`%PDF-1.7\n<< /Type /Pages >>\n${`${object}\n`.repeat(count)}`);
const PAGE = "<< /Type /Page >> stream endstream stream endstream";
/** Ten seconds, by the estimate. */
const VOICE = [{ name: "voice.ogg", mimeType: "audio/ogg", data: bytesOf("OggS", 40_000), isVoice: true }];

function transcriber(bill) {
  const calls = [];
  const doGenerate = async (call) => calls.push(call) && { text: "Call me.", ...bill };
  return { specificationVersion: "v4", provider: "test", modelId: "ears", calls, doGenerate };
}

test.for([
  ["a PDF by its pages", "application/pdf", pdfOf(PAGE, 30), 72_000],
  ["a PDF that hides its pages by its streams", "application/pdf", pdfOf("stream endstream", 7), 16_800],
  ["a PDF of many pictures as 100 pages", "application/pdf", pdfOf("stream endstream", 5000), 240_000],
  ["a minute of WAV", "audio/wav", new Uint8Array(1_920_000), 1920],
  ["a minute of Opus", "audio/ogg", new Uint8Array(240_000), 1920],
])("the estimate counts %s", ([, mediaType, data, tokens]) => {
  expect(fileTokens({ data: { type: "data", data }, mediaType })).toBe(tokens);
});

describe.concurrent("a budget", () => {
  test.for([
    ["its length", { durationInSeconds: 60 }, 1920 + 2],
    ["its billed seconds", { usage: { type: "duration", seconds: 30 } }, 960 + 2],
    ["its tokens", { usage: { input_tokens: 500, output_tokens: 40 } }, 540],
    ["its size", {}, 320 + 2],
  ])("counts a transcription by %s", async ([, bill, tokens], { start }) => {
    const world = await start({ agent: { model: answering() }, bot: { media: { transcription: transcriber(bill) } } });
    await world.ask(world.discord.dm("", { files: VOICE }));
    expect([await usedOf(world, "user/tokens"), await holdsOf(world)]).toEqual([1100 + tokens, []]);
  });

  test("with no room for a recording leaves it unread, and blames no model", async ({ start }) => {
    const transcription = transcriber({});
    const env = { USER_TOKENS_PER_DAY: "9000" };
    const world = await start({ env, agent: { model: answering() }, bot: { media: { transcription } } });
    const files = [{ ...VOICE[0], data: bytesOf("OggS", 2_000_000) }];
    const [text] = await world.ask(world.discord.dm("Listen", { files }));
    expect(text).toContain("a usage limit left no room for its transcription");
    expect([transcription.calls, world.logs.filter(({ level }) => level === "error")]).toEqual([[], []]);
  });

  test("in money needs the transcription's price", async ({ start }) => {
    const prices = { m: { input: 1, output: 1 } };
    const bot = { prices, limits: { user: { usdPerDay: 1 } }, media: { transcription: transcriber({}) } };
    await expect(start({ agent: { model: answering() }, bot })).rejects.toThrow("needs a price for ears");
  });

  test("refuses a PDF that would pass it, before the model is asked", async ({ start }) => {
    const model = answering();
    const world = await start({ env: { USER_TOKENS_PER_DAY: "50000" }, agent: { model } });
    for (const pages of [40, 4]) {
      const files = [{ name: "report.pdf", mimeType: "application/pdf", data: pdfOf(PAGE, pages) }];
      await world.ask(world.slack.mention("Read it", { files }));
    }
    expect([await world.statuses(), model.calls.length]).toEqual([["refused", "answered"], 1]);
  });

  test("caps a model that has reasoned unseen, once there is no room for as much again", async ({ start }) => {
    const model = modelOf("m", ({ maxOutputTokens = 20_000 }) => [says("Done."), ends(100, maxOutputTokens)]);
    const world = await start({ env: { USER_TOKENS_PER_DAY: "50000" }, agent: { model } });
    for (let count = 0; count < 3; count++) await world.ask(world.slack.mention("Think"));
    expect(model.calls.map(({ maxOutputTokens }) => maxOutputTokens > 0)).toEqual([false, false, true]);
    expect(await usedOf(world, "user/tokens")).toBeLessThanOrEqual(50_000);
  });
});
