import { describe, expect } from "vitest";
import { bytesOf, MB, png } from "../media/support.ts";
import { PLATFORMS, pausing, test, until } from "../support/world.ts";

const ANSWER = "This is the fake model's answer.";
const file = (name, mimeType, data, more = {}) => ({ name, mimeType, data, ...more });
const image = (name = "chart.png", size = 100) => file(name, "image/png", png(size));
const PDF = file("plan.pdf", "application/pdf", bytesOf("%PDF-1.7\n"));
const NOTES = file("notes.txt", "text/plain", "Ship on Friday");
const VOICE = file("voice.ogg", "audio/ogg", bytesOf("OggS"), { isVoice: true });

const carries = ({ body }, { data }) => JSON.stringify(body).includes(`${Buffer.from(data).toString("base64")}"`);
const lastCall = (world) => world.model.calls.at(-1);

describe.for(PLATFORMS)("on %s", (name) => {
  async function open(start, options = {}) {
    const world = await start(options);
    return [world, world[name]];
  }
  const isDownload = (call) => /url_private|attachments|cdn/i.test(call.name);

  test("an image, a PDF and text reach the model, and again on a follow-up", async ({ start }) => {
    const [world, platform] = await open(start);
    const files = [
      image(),
      PDF,
      NOTES,
      file("excel.csv", "application/vnd.ms-excel", Buffer.from("name;price\r\nCaf\xe9;3\x80\r\n", "latin1")),
      file("unicode.csv", "text/csv", Buffer.from("\ufeff名前\t東京\r\n", "utf16le")),
    ];
    const sent = platform.mention("look", { files });
    for (const next of [() => sent, () => platform.reply(sent, "and again")]) {
      expect((await world.ask(next())).at(-1)).toBe(ANSWER);
      expect([carries(lastCall(world), image()), carries(lastCall(world), PDF)]).toEqual([true, true]);
      for (const text of ["Ship on Friday", "Café;3€", "guessed as Windows-125", "名前\t東京"])
        expect(world.lastPrompt()).toContain(text);
      platform.expireFiles?.();
    }
    await world.ask(platform.dm("elsewhere"));
    expect(carries(lastCall(world), image())).toBe(false);
  });

  test("a voice note is transcribed once", async ({ start }) => {
    const [world, platform] = await open(start, { env: { TRANSCRIPTION_MODEL: "openai-compatible/whisper" } });
    const { fetch } = world.model;
    let count = 0;
    world.model.fetch = async (request) =>
      request.url.endsWith("/transcriptions") ? Response.json({ text: `Call me back ${++count}` }) : fetch(request);
    await world.ask(platform.dm("", { files: [VOICE] }));
    expect(world.lastPrompt()).toContain("Call me back 1");
    expect(await world.ask(platform.dm("what did I say?"))).toEqual([ANSWER, ANSWER]);
    expect([world.lastPrompt().includes("Call me back 1"), count]).toEqual([true, 1]);
  });

  test("audio goes to the model as it is where inlineMedia says so", async ({ start }) => {
    const [world, platform] = await open(start, { channels: { inlineMedia: ["audio/*"] } });
    const sound = file("song.mp3", "audio/mpeg", bytesOf("ID3\x03"));
    expect(await world.ask(platform.dm("listen", { files: [sound] }))).toEqual([ANSWER]);
    expect(carries(lastCall(world), sound)).toBe(true);
  });

  test("messages that waited together bring all their files", async ({ start }) => {
    const [world, platform] = await open(start);
    const { script, go } = pausing(ANSWER);
    world.model.script = (_, index) => (index ? {} : script);
    const first = platform.dm("hello");
    await world.send(first);
    await until(() => world.model.calls.length);
    for (const each of [image(), NOTES, PDF]) await world.send(platform.dm("", { files: [each] }));
    go();
    await world.idle();
    expect(world.texts(first)).toEqual([ANSWER, ANSWER]);
    await world.ask(platform.dm("again"));
    for (const call of world.model.calls.slice(1))
      expect([carries(call, image()), carries(call, PDF), call.prompt.includes("Friday")]).toEqual([true, true, true]);
  });

  test.for([
    ["merge_all", 1],
    ["per_file", 3],
    ["per_line", 4],
  ])("%s makes %i messages", async ([mergeStrategy, count], { start }) => {
    const [world, platform] = await open(start, { bot: { media: { mergeStrategy } } });
    await world.ask(platform.dm("one\ntwo", { files: [image(), NOTES] }));
    expect(lastCall(world).body.messages.filter(({ role }) => role === "user")).toHaveLength(count);
  });

  test("files from before the mention, and from replies that were only listened to, are opened", async ({ start }) => {
    const [world, platform] = await open(start);
    const root = platform.say("see", { files: [image()] });
    await world.ask(platform.reply(root, "what is that?", { mention: true }));
    expect(carries(lastCall(world), image())).toBe(true);
    await world.ask(platform.reply(root, "mute", { mention: true }));
    await world.ask(platform.reply(root, "and", { files: [PDF] }));
    platform.expireFiles?.();
    await world.ask(platform.reply(root, "and those?", { mention: true }));
    expect([carries(lastCall(world), image()), carries(lastCall(world), PDF)]).toEqual([true, true]);
  });

  test.for([
    [file("a.zip", "application/zip", bytesOf("PK\x03\x04")), /is an archive/],
    [file("broken.png", "image/png", "no picture"), /is damaged/],
    [file("empty.txt", "text/plain", ""), /empty/],
    [image("huge.png", 2 * MB), /1 MB/],
    [VOICE, /no transcription model/],
  ])("file %# is named as unread, once, and the others are read", async ([bad, why], { start }) => {
    const [world, platform] = await open(start, { bot: { media: { maxFileBytes: MB } } });
    const texts = await world.ask(platform.dm("look", { files: [bad, NOTES] }));
    expect(texts).toEqual([expect.stringContaining(`${ANSWER}\n\n\`${bad.name}\` was not read: `)]);
    for (const seen of [texts[0], world.lastPrompt()]) expect(seen).toMatch(why);
    expect(world.lastPrompt()).toContain("Ship on Friday");
    expect((await world.ask(platform.dm("next"))).slice(1)).toEqual([ANSWER]);
  });

  test.for([404, 500])("a download that ends in HTTP %i becomes a note", async (status, { start }) => {
    const [world, platform] = await open(start);
    platform.disturb((call) => (isDownload(call) ? { status } : undefined));
    const texts = await world.ask(platform.dm("look", { files: [image()] }));
    expect(texts).toEqual([expect.stringContaining("`chart.png` was not read")]);
  });

  test.for([400, 413, 500])("a file that the model answers with HTTP %i poisons nothing", async (status, { start }) => {
    const [world, platform] = await open(start);
    const bad = image("bad.png", 200);
    world.model.script = (call) => (carries(call, bad) ? { status, errorMessage: "Invalid image" } : {});
    await world.ask(platform.dm("first", { files: [PDF] }));
    const texts = await world.ask(platform.dm("look", { files: [bad, NOTES] }));
    const why = status === 500 ? "the model was failing" : "the model did not accept it";
    expect(texts).toEqual([ANSWER, expect.stringMatching(`^${ANSWER}\n\n\`bad.png\` was not read: ${why}\\. .*$`)]);
    // A failure that may pass earns the file one more try.
    if (status === 500) expect((await world.ask(platform.dm("once more"))).at(-1)).toBe(ANSWER);
    const before = world.model.calls.length;
    expect((await world.ask(platform.dm("next"))).at(-1)).toBe(ANSWER);
    expect(world.model.calls).toHaveLength(before + 1);
    expect([carries(lastCall(world), PDF), world.lastPrompt().includes("Friday")]).toEqual([true, true]);
  });

  test("a refused file from earlier in the thread does not cost the person theirs", async ({ start }) => {
    const [world, platform] = await open(start);
    const bad = image("bad.png", 200);
    world.model.script = (call) => (carries(call, bad) ? { status: 400, errorMessage: "Invalid image" } : {});
    const root = platform.say("see", { files: [bad] });
    expect(await world.ask(platform.reply(root, "read mine", { mention: true, files: [PDF] }))).toEqual([
      expect.stringContaining("`bad.png` was not read"),
    ]);
    await world.ask(platform.reply(root, "again", { mention: true }));
    expect(world.model.calls.map((call) => carries(call, PDF))).toEqual([true, true, true]);
  });

  test("a failure that was not the file's fault is not held against it", async ({ start }) => {
    const [world, platform] = await open(start);
    const root = platform.say("see", { files: [PDF] });
    world.model.script = { status: 401 };
    expect(await world.ask(platform.reply(root, "look", { mention: true, files: [image()] }))).toHaveLength(1);
    expect(world.model.calls).toHaveLength(1);
    world.model.script = { status: 400 };
    const other = platform.say("see", { files: [PDF] });
    await world.ask(platform.reply(other, "look", { mention: true }));
    world.model.script = {};
    for (const thread of [root, other]) {
      await world.ask(platform.reply(thread, "try again", { mention: true }));
      expect(carries(lastCall(world), PDF)).toBe(true);
      expect(world.lastPrompt()).not.toContain("did not accept");
    }
  });

  test("a file that was left out as the model failed on it is back in the next turn", async ({ start }) => {
    const [world, platform] = await open(start);
    world.model.script = (call) => (carries(call, image()) ? { status: 500 } : {});
    expect((await world.ask(platform.dm("look", { files: [image()] }))).at(-1)).toContain("the model was failing");
    world.model.script = {};
    await world.ask(platform.dm("again"));
    expect(carries(lastCall(world), image())).toBe(true);
  });

  test("a refused text from before the mention does not cost the thread", async ({ start }) => {
    const [world, platform] = await open(start);
    world.model.script = ({ prompt }) => (prompt.includes("Ship on") ? { status: 400 } : {});
    const root = platform.say("the root's words", { files: [NOTES] });
    for (const text of ["what happened?", "and then?"]) {
      await world.ask(platform.reply(root, text, { mention: true }));
      expect(world.lastPrompt()).toContain("the root's words");
    }
  });

  test("earlier files are cut before any message is left out", async ({ start }) => {
    const [world, platform] = await open(start);
    const table = (name) => file(name, "text/csv", "北京上海广州深圳,销售额\n".repeat(4000));
    await world.ask(platform.dm("the first words"));
    await world.ask(platform.dm("compare these", { files: [table("a.csv"), table("b.csv")] }));
    await world.ask(platform.dm("and the second column?"));
    for (const text of ["the first words", "compare these", "a.csv", "北京"])
      expect(world.lastPrompt()).toContain(text);
  });

  test("a text that is too long for the model is given up", async ({ start }) => {
    const [world, platform] = await open(start);
    const tooLong = { status: 400, errorMessage: "This model's maximum context length is 4096 tokens" };
    world.model.script = ({ prompt }) => (prompt.length > 16_000 ? tooLong : {});
    await world.ask(platform.dm("my name is Ada"));
    const texts = await world.ask(platform.dm("look", { files: [file("a.txt", "text/plain", "word ".repeat(6000))] }));
    expect(texts[1]).toBe(
      `${ANSWER}\n\n\`a.txt\` was not read: it is too long for the model. Send only the part that matters.`,
    );
    expect(world.lastPrompt()).toContain("Ada");
    expect((await world.ask(platform.dm("next"))).slice(2)).toEqual([ANSWER]);
  });
});

test("Slack's missing scope is named to the operator", async ({ start }) => {
  const world = await start();
  world.slack.disturb((call) => (call.name === "url_private" ? { error: "missing_scope" } : undefined));
  const texts = await world.ask(world.slack.dm("look", { files: [image()] }));
  expect(texts).toEqual([expect.stringContaining("`chart.png` was not read")]);
  expect(JSON.stringify(world.logs)).toContain("files:read");
});
