import { randomBytes } from "node:crypto";
import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { scratchFolder } from "../support/server-process.ts";
import { compose } from "./composer.ts";
import { expectAccessible, expectCount, expectText, PHONE, test } from "./web.ts";

async function choose({ page, button }, name, bytes) {
  const folder = await scratchFolder();
  onTestFinished(() => rm(folder, { recursive: true }));
  await writeFile(join(folder, name), bytes);
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), button("Attach files").click()]);
  await chooser.setFiles(join(folder, name));
}

async function expectWhole({ admin }, { messages }, bytes) {
  const [{ files }] = await messages();
  const response = await admin.fetch("GET", `${admin.general}/files/${files[0].id}`);
  expect(Buffer.from(await response.arrayBuffer()).equals(bytes)).toBe(true);
}

test("a file of 40 MB shows its progress, holds the send back, and arrives whole", async ({ site }) => {
  const world = await site();
  const composer = await compose(world);
  const { page, root, type, button, expectSent, expectDraft } = composer;
  const lastPart = Promise.withResolvers();
  const put = world.stores.files.put;
  world.stores.files.put = async (key, part) =>
    put(key, key.endsWith("/4") ? await lastPart.promise.then(() => part) : part);
  onTestFinished(() => Object.assign(world.stores.files, { put }));
  const seen = await root.evaluateHandle((element) => {
    const values = new Set();
    const note = () => values.add(element.querySelector("progress")?.value ?? 0);
    new MutationObserver(note).observe(element, { subtree: true, attributes: true });
    return values;
  });
  const bytes = randomBytes(40_000_000);
  await choose(composer, "dump.bin", bytes);
  await type("The dump");
  await expectText(root, "Waiting for the upload…");
  await page.keyboard.press("Enter");
  expect(await button("Send").isDisabled()).toBe(true);
  lastPart.resolve(undefined);
  await expectDraft("The dump", ["dump.bin"]);

  const percents = await seen.evaluate((values) => [...values]);
  expect(percents.filter((each) => each > 0 && each < 100).length).toBeGreaterThan(3);
  expect(percents).toEqual(percents.toSorted((a, b) => a - b));
  await page.keyboard.press("Enter");
  await expectSent(["The dump"]);
  await expectWhole(world, composer, bytes);
});

test("an oversized or empty file is refused before anything is sent, and the draft stays", async ({ site }) => {
  const composer = await compose(await site({ bot: { media: { maxFileBytes: 2 ** 20 } } }));
  const { page, root, type, transfer, expectLines, expectDraft } = composer;
  const uploads = [];
  page.on("request", (request) => request.url().endsWith("/uploads") && uploads.push(request.postDataJSON().name));
  await type("Keep me");
  await choose(composer, "huge.bin", Buffer.alloc(2 ** 20 + 1));
  await expectText(root.getByRole("alert"), "huge.bin is too large. A file can be at most 1 MB.");
  await transfer("drop", {}, { "empty.txt": "", "<b>fine.txt": "fine" });
  await expectText(root.getByRole("alert"), "empty.txt is empty.");
  await expectText(root.getByRole("listitem"), "<b>fine.txt\n4 bytes");
  await expectLines(["Keep me"]);
  expect(uploads).toEqual(["<b>fine.txt"]);
  await composer.button("Remove <b>fine.txt").click();
  await expectDraft("Keep me");
});

test("an interrupted upload keeps the draft, and a retry sends only the missing part", async ({ site }) => {
  const world = await site();
  const composer = await compose(world);
  const { page, root, type, button, expectDraft, expectSent } = composer;
  const parts = [];
  let isCut = true;
  await page.route("**/parts/*", (route) => {
    const part = route.request().url().at(-1);
    parts.push(part);
    // The first part fails once, which the composer gets over by itself.
    const fails = part === "0" ? parts.filter((each) => each === "0").length === 1 : isCut;
    return fails ? route.abort("connectionreset") : route.continue();
  });
  await type("Keep me");
  const bytes = randomBytes(4_100_000);
  await choose(composer, "report.bin", bytes);
  await expectText(root.getByRole("alert"), "report.bin was not uploaded. The connection was interrupted.");
  expect(await button("Send").isDisabled()).toBe(true);
  await expectDraft("Keep me");
  await expectAccessible(page, "composer-interrupted");

  [isCut, parts.length] = [false, 0];
  await button("Retry report.bin").click();
  await expectDraft("Keep me", ["report.bin"]);
  expect(parts).toEqual(["1"]);
  await page.keyboard.press("Enter");
  await expectSent(["Keep me"]);
  await expectWhole(world, composer, bytes);
});

test("cancelling an upload removes it from the server, and lets the message go", async ({ site }) => {
  const composer = await compose(await site(), PHONE);
  const { page, root, type, transfer, button, expectSent, messages } = composer;
  await choose(composer, "screenshot.png", await page.screenshot());
  await root.locator("img").waitFor();
  await expectCount(root.getByRole("progressbar"), 0);
  const held = Promise.withResolvers();
  await page.route("**/parts/0", held.resolve);
  await transfer("paste", {}, { "a rather long name for a quarterly report.txt": "numbers" });
  await held.promise;
  await composer.box.tap();
  await type("With one file");
  await expectAccessible(page, "composer-uploading");
  const [removal] = await Promise.all([
    page.waitForResponse((response) => response.request().method() === "DELETE"),
    root.getByRole("button", { name: "Cancel" }).tap(),
  ]);
  expect(removal.ok()).toBe(true);
  await button("Send").tap();
  await expectSent(["With one file"]);
  expect((await messages())[0].files).toMatchObject([{ name: "screenshot.png", mimeType: "image/png" }]);
});

test("a paste that is too long for a message becomes a file, and an eleventh file is refused", async ({ site }) => {
  const { root, transfer, expectDraft } = await compose(await site());
  await transfer("paste", { "text/plain": "a line of a log\n".repeat(10_000) });
  await expectDraft("", ["pasted.txt"]);
  await transfer("dragenter", {}, { "a.txt": "a" });
  await expectText(root, "Drop files to attach them");
  await transfer("drop", {}, Object.fromEntries(Array.from({ length: 10 }, (_, n) => [`${n}.txt`, "x"])));
  await expectText(root.getByRole("alert"), "A message can have 10 files.");
  await expectCount(root.getByRole("listitem"), 10);
  await expectCount(root.getByText("Drop files"), 0);
});
