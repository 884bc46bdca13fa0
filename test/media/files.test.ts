import { expect, onTestFinished, test, vi } from "vitest";
import { FileUnavailable } from "../../lib/contract/errors.ts";
import { nodeFetch } from "../../lib/hosts/node/fetch.ts";
import { sleep } from "../../lib/support/time.ts";
import { bytesOf, file, MB, png, serveLocally, stage } from "./support.ts";

const PAGE = "<!DOCTYPE html><title>Sign in</title>";
const page = () => new Response(PAGE, { headers: { "content-type": "text/html; charset=utf-8" } });
const status = (status) => () => new Response("", { status });
const image = (name, size, more) => file(name, "image/png", png(size), { size, ...more });
const old = (name, size) => image(name, size, { reading: { kind: "inline" } });

test("a file goes to the model under the type of its bytes", async () => {
  const { prepare } = await stage();
  const { files } = await prepare([
    file("a.png", "image/png", png()),
    file("b.png", "image/png", bytesOf("\xff\xd8\xff\xe0")),
    file("c", undefined, "%PDF-1.7\n"),
  ]);
  expect(files.map(({ mediaType }) => mediaType)).toEqual(["image/png", "image/jpeg", "application/pdf"]);
  expect(files[0].data).toEqual({ type: "data", data: new Uint8Array(png()) });
});

test.for([
  [[], "unread"],
  [["image/png", "audio/*"], "unread"],
  [["image/*"], "inline"],
  [["*"], "inline"],
  [["*/*"], "inline"],
  [["Image/GIF"], "inline"],
  [(type) => type === "image/gif", "inline"],
])("with inlineMedia %s a GIF is %s", async ([inlineMedia, kind]) => {
  const { read, downloaded } = await stage({ inlineMedia });
  expect((await read(file("a.gif", "image/gif", bytesOf("GIF89a")))).kind).toBe(kind);
  expect(downloaded).toHaveLength(kind === "inline" ? 1 : 0);
});

test.for([
  ["a web page came in its place", file("a.png", "image/png", page)],
  ["a web page came in its place", file("a.csv", "text/csv", page)],
  ["it is damaged, or is not what its name says", file("a.png", "image/png", PAGE)],
  ["its content is not text", file("a.txt", "text/plain", bytesOf("MZ"))],
  ["it is an archive", file("a.zip", "application/zip", bytesOf("PK\x03\x04"))],
  ["no transcription model is set", file("a.ogg", "audio/ogg", bytesOf("OggS"))],
  ["it is empty", file("a.txt", "text/plain", "")],
  ["it no longer exists", file("a.txt", "text/plain", status(404))],
  ["access was refused (HTTP 403)", file("a.txt", "text/plain", status(403))],
  [
    "this picture is too large for the model, or of a kind that it cannot see",
    file("a.png", "image/png", png(5 * MB + 1)),
  ],
])("unread: %s", async ([why, attachment]) => {
  const { read, downloaded } = await stage();
  expect(await read(attachment)).toMatchObject({ kind: "unread", why });
  expect(downloaded.length).toBeLessThan(2);
});

test("an HTML file is text", async () => {
  expect(await (await stage()).read(file("a.html", "text/html", page))).toEqual({ kind: "text", text: PAGE });
});

test("what is external, too large or already refused is not downloaded", async () => {
  const { prepare, downloaded } = await stage();
  const { attachments } = await prepare([
    image("a.png", 100, { isExternal: true }),
    file("b.log", "text/plain", "x", { size: 50 * MB + 1 }),
    image("c.png", 100, { reading: { kind: "unread", why: "the model refused it" } }),
  ]);
  expect(attachments.map(({ reading }) => reading.why)).toEqual([
    "it is stored elsewhere, so there is only its link",
    "it is larger than 50 MB",
    "the model refused it",
  ]);
  expect(downloaded).toEqual([]);
});

test.for([
  ["a.log", { "content-length": String(2 * MB) }, "unread", 1],
  ["a.log", {}, "unread", 18],
  ["a.txt", {}, "text", 4],
])("an endless %s with headers %j is %s, and closed", async ([name, headers, kind, maxChunks]) => {
  let chunks = 0;
  const cancel = vi.fn();
  const pull = (controller) => controller.enqueue(Buffer.alloc(2 ** 16, `${++chunks}\n`));
  const { read } = await stage({ options: { maxFileBytes: MB } });
  const respond = () => new Response(new ReadableStream({ pull, cancel }), { headers });
  expect((await read(file(name, "text/plain", respond))).kind).toBe(kind);
  expect(chunks).toBeLessThanOrEqual(maxChunks);
  expect(cancel).toHaveBeenCalledOnce();
});

test("on Node a body that nobody reads holds its sender back", async () => {
  let isSent = false;
  const url = await serveLocally((_, response) => response.end(Buffer.alloc(40 * MB), () => (isSent = true)));
  const { body } = await nodeFetch(url);
  await sleep(300);
  expect(isSent).toBe(false);
  let size = 0;
  for await (const chunk of body) size += chunk.length;
  expect(size).toBe(40 * MB);
});

test("a passing failure is tried once more, and its address is not logged", async () => {
  const { read, logged, downloaded } = await stage();
  const flaky = vi.fn(() => new Response("fine")).mockImplementationOnce(status(503));
  expect(await read(file("a.txt", "text/plain", flaky))).toEqual({ kind: "text", text: "fine" });
  const broken = () => Promise.reject(new Error("No route to https://files.example.com/bot123:abc/b.txt"));
  expect((await read(file("b.txt", "text/plain", broken))).why).toBe("it could not be downloaded");
  expect(downloaded).toEqual(["a.txt", "a.txt", "b.txt", "b.txt"]);
  expect(logged).toMatchObject([{ level: "warn", problem: "No route to [address]" }]);
});

test("the operator is told what to change", async () => {
  const { read, logged } = await stage();
  const refuse = () => Promise.reject(new FileUnavailable("the bot may not read files", "Add the files:read scope."));
  expect((await read(file("a.png", "image/png", refuse))).why).toBe("the bot may not read files");
  expect(logged).toMatchObject([{ level: "error", message: "Add the files:read scope." }]);
});

test("a download that stalls times out, and an abort rejects and records nothing", async () => {
  const { read, prepare } = await stage();
  const stalled = () => file("a.txt", "text/plain", () => new Response(new ReadableStream()));
  const attachment = stalled();
  await expect(prepare([attachment], { signal: AbortSignal.timeout(50) })).rejects.toThrow();
  expect(attachment.reading).toBeUndefined();

  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => vi.useRealTimers());
  const reading = read(stalled());
  await vi.waitUntil(() => vi.getTimerCount());
  await vi.advanceTimersByTimeAsync(61_000);
  expect((await reading).why).toBe("it took too long");
});

test("ten files are read, four at a time", async () => {
  let [open, most] = [0, 0];
  async function slow() {
    most = Math.max(most, ++open);
    await sleep(5);
    open--;
    return new Response(png());
  }
  const { prepare } = await stage();
  const { files, attachments } = await prepare(Array.from({ length: 11 }, () => file("a.png", "image/png", slow)));
  expect([files.length, most, attachments[10].reading.why]).toEqual([10, 4, "only 10 files are read at a time"]);
});

test("a turn's bytes go to its own files first", async () => {
  // Without JPEG among them, no picture is shrunk.
  const { prepare, downloaded } = await stage({ inlineMedia: ["image/png"] });
  const fresh = ["a", "b", "c"].map((name) => image(name, 3 * MB));
  const { names } = await prepare(fresh, { earlier: [old("small", MB), old("large", 3 * MB)] });
  expect(names).toEqual(["a", "b", "small"]);
  expect(downloaded).toEqual(names);
  expect(fresh[2].reading.why).toBe("the other files left no room for it");
});

test("the newest four earlier files come along, and only one that is lost for good changes", async () => {
  const { prepare } = await stage();
  const earlier = ["a", "b", "c", "gone", "busy"].map((name) => old(name, 100));
  [earlier[3].content, earlier[4].content] = [status(410), status(503)];
  expect((await prepare([], { earlier })).names).toEqual(["c", "b"]);
  expect(earlier.map(({ reading }) => reading.kind)).toEqual(["inline", "inline", "inline", "unread", "inline"]);
});
