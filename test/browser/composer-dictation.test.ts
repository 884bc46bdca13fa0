import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, expect } from "vitest";
import { FRAME_SAMPLES, SAMPLE_RATE, wavOf } from "../../web/composer/dictation/audio.ts";
import { scratchFolder } from "../support/server-process.ts";
import { launchChromium } from "./chromium.ts";
import { compose } from "./composer.ts";
import { expectAccessible, expectCount, expectText, PATIENCE, test } from "./web.ts";

// Each word is a tone of its own pitch, so the model can name it only if the sound reached it at the right rate.
const WORDS = "one two three four five six seven eight nine ten".split(" ");
const pitchOf = (index) => 300 + 100 * index;
const framesOf = (count, sample = (_seconds) => 0) =>
  Array.from({ length: count }, (_, frame) =>
    Int16Array.from({ length: FRAME_SAMPLES }, (_, at) => sample((frame * FRAME_SAMPLES + at) / SAMPLE_RATE)),
  );
const say = (index) => [
  ...framesOf(18, (seconds) => 9000 * Math.sin(2 * Math.PI * pitchOf(index) * seconds)),
  ...framesOf(6),
];
// Three seconds of speech, a pause, and two more.
const SPEECH = [...framesOf(50), ...[0, 1, 2, 3, 4, 5].flatMap(say), ...framesOf(60), ...[6, 7, 8, 9].flatMap(say)];

function hear(audio) {
  const file = Buffer.from(audio);
  const samples = new Int16Array(Uint8Array.from(file.subarray(44)).buffer);
  const rate = file.readUInt32LE(24);
  const heard = [];
  let previous = "";
  for (let at = 0; at + rate / 20 <= samples.length; at += rate / 20) {
    const piece = samples.subarray(at, at + rate / 20);
    const strengths = WORDS.map((_, index) => {
      const sum = (wave) =>
        piece.reduce((all, each, n) => all + each * wave((2 * Math.PI * pitchOf(index) * n) / rate), 0);
      return Math.hypot(sum(Math.sin), sum(Math.cos)) / piece.length;
    });
    const word = Math.max(...strengths) > 200 ? WORDS[strengths.indexOf(Math.max(...strengths))] : "";
    // Twice in a row, as the click at a tone's edge has every pitch.
    if (word && word === previous && word !== heard.at(-1)) heard.push(word);
    previous = word;
  }
  return heard.join(" ");
}

const folder = await scratchFolder();
await writeFile(join(folder, "speech.wav"), wavOf(SPEECH).stream());
const browser = await launchChromium([
  "--use-fake-device-for-media-stream",
  `--use-file-for-fake-audio-capture=${join(folder, "speech.wav")}%noloop`,
]);
afterAll(() => browser.close().then(() => rm(folder, { recursive: true })));

const withModel = (doGenerate) => ({ bot: { media: { transcription: { doGenerate } } } });
const listening = withModel(async ({ audio }) => ({ text: hear(audio) }));

/** Remembers the microphone's tracks, to tell whether it is still on. */
const before = (page) =>
  page.addInitScript(() => {
    const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
    navigator.mediaDevices.getUserMedia = async (constraints) => {
      globalThis.stream = await open(constraints);
      return globalThis.stream;
    };
  });
const allowed = { browser, before, permissions: ["microphone"] };
const isMicrophoneOn = (page) => page.evaluate(() => globalThis.stream.active);

test("words appear while the person speaks, each once, and a second press stops", async ({ site }) => {
  const { page, root, box, type, button, expectLines, expectSent } = await compose(await site(listening), allowed);
  await type("Count:");
  const shown = await box.evaluateHandle((element) => {
    const texts = [];
    const observer = new MutationObserver(() => texts.push(element.textContent));
    observer.observe(element, { subtree: true, childList: true, characterData: true });
    return texts;
  });
  await button("Dictate").click();
  await expectLines([`Count: ${WORDS.join(" ")}`]);
  // The fourth word begins a second and a half after the first.
  expect((await shown.jsonValue())[0]).toMatch(/^Count: one(?!.*four)/);
  await expectCount(box.locator(".composer-provisional"), 0);
  await expectText(root, "Listening…");
  await expectAccessible(page, "composer-dictating");
  expect(await isMicrophoneOn(page)).toBe(true);

  await button("Dictate").click();
  await expectCount(root.getByRole("button", { name: "Dictate", pressed: false }), 1);
  expect(await isMicrophoneOn(page)).toBe(false);
  await page.keyboard.press("Enter");
  await expectSent([`Count: ${WORDS.join(" ")}`]);
});

test("Enter in mid-sentence waits for the last words, and then sends", async ({ site }) => {
  let takes = 0;
  const world = await site(withModel(async () => ({ text: `Take ${++takes}.` })));
  const { page, box, button, messages, expectLines } = await compose(world, allowed);
  await button("Dictate").click();
  const preview = await box.locator(".composer-provisional").textContent();
  await page.keyboard.press("Enter");
  await expectLines([""]);
  await expect.poll(messages, PATIENCE).toMatchObject([{ text: expect.stringMatching(/^Take \d+\./) }]);
  expect((await messages())[0].text).not.toContain(preview.trim());
  expect(await isMicrophoneOn(page)).toBe(false);
});

test("a failing model stops the dictation, says so, and leaves the words so far", async ({ site }) => {
  let calls = 0;
  const world = await site(withModel(async () => (calls++ ? Promise.reject(new Error("secret")) : { text: "So far" })));
  const { page, root, box, button, expectDraft } = await compose(world, allowed);
  await button("Dictate").click();
  await expectText(root.getByRole("alert"), "Dictation stopped. The transcription model did not answer.");
  await expectCount(box.locator(".composer-provisional"), 0);
  await expectDraft("So far");
  expect(await isMicrophoneOn(page)).toBe(false);
});

test("a microphone that is refused says how to allow it", async ({ site }) => {
  const { root, button } = await compose(await site(listening), { browser, permissions: [] });
  await button("Dictate").click();
  await expectText(root.getByRole("alert"), "The microphone is blocked. Allow it for this site");
  await expectCount(root.getByRole("button", { name: "Dictate", pressed: false }), 1);
});

test("with no transcription model there is no microphone", async ({ site }) => {
  const { button } = await compose(await site());
  await button("Attach files").waitFor();
  await expectCount(button("Dictate"), 0);
});
