// Times the chat page in Chromium: node bench/page.ts [messages]
// Give it a scratch DATABASE_URL and REDIS_URL; without them it uses the embedded stores. A filled database is used again.
import type { BrowserContext, Page } from "playwright-core";
import { migrateDatabase } from "../lib/hosts/node/migrate.ts";
import { launchChromium } from "../test/browser/chromium.ts";
import type { EntryPage } from "../web/protocol.ts";
import { checkTarget, printTable, prose } from "./measure.ts";
import { openStage } from "./stage.ts";

const MESSAGES = Number(process.argv[2] ?? 10_000);
const ROUNDS = 7;
const CHANNELS = "/api/web/workspaces/bench/channels";
const GENERAL = `${CHANNELS}/general`;
const ADDRESS = "/chat?workspace=bench&channel=general";
const CODE = "```ts\nfor (const attempt of [1, 2, 3]) {\n  if (await install()) break;\n}\n```\n\n";
const ANSWERS = [
  prose(160),
  `${prose(81)}- one\n- two\n\n${CODE}`,
  prose(810),
  "| Run | Time |\n| - | - |\n| 1 | 40 ms |",
];

const { DATABASE_URL, REDIS_URL } = process.env;
const ADMIN_TOKEN = crypto.randomUUID();
const env = {
  ...{ EMBEDDED_STORES: "true", THREADLINE_ENV: "bench", ADMIN_TOKEN },
  ...{ USER_MESSAGES_PER_MINUTE: "off", USER_TOKENS_PER_DAY: "off" },
  ...(DATABASE_URL && { DATABASE_URL }),
  ...(REDIS_URL && { REDIS_URL }),
};

if (DATABASE_URL) await migrateDatabase(env);
const stage = await openStage(env);
const browser = await launchChromium();
let token = ADMIN_TOKEN as string;

async function call<Result>(path: string, body?: object): Promise<Result> {
  const post = body && { method: "POST", body: JSON.stringify(body) };
  const response = await fetch(stage.origin + path, { ...post, headers: { authorization: `Bearer ${token}` } });
  if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
  return response.json() as Promise<Result>;
}

/** Resolves when it has been answered. */
async function ask(text: string) {
  await Promise.all([stage.answered(1), call(`${GENERAL}/messages`, { clientId: crypto.randomUUID(), text })]);
  stage.model.calls.length = 0;
}

async function fill() {
  let stored = 0;
  for (let page: EntryPage | undefined; page?.hasMore ?? true; stored += page.entries.length) {
    page = await call<EntryPage>(`${GENERAL}/entries?limit=500&after=${page?.entries.at(-1)?.position ?? 0}`);
  }
  for (; stored < MESSAGES; stored += 2) {
    stage.model.script = { text: ANSWERS[((stored / 2) % ANSWERS.length) | 0], chunkChars: 1000 };
    await ask(`Why did build ${stored} fail?`);
  }
}

const newProfile = () =>
  browser.newContext({
    baseURL: stage.origin,
    viewport: { width: 1280, height: 800 },
    extraHTTPHeaders: { authorization: `Bearer ${token}` },
  });

/** Runs in the page, and notes when the frame with the first messages has been painted. */
function noteOpening() {
  Object.assign(window, {
    opened: new Promise((resolve) => {
      new MutationObserver((_, observer) => {
        if (!document.querySelector("[role=log] article")) return;
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
      }).observe(document, { childList: true, subtree: true });
    }),
  });
}

const openedAt = (page: Page) => page.evaluate<number>("opened");

async function load(profile: BrowserContext): Promise<[Page, number]> {
  const page = await profile.newPage();
  await page.addInitScript(noteOpening);
  await page.goto(ADDRESS);
  const ms = await openedAt(page);
  await page.locator("[contenteditable=true]").waitFor();
  return [page, ms];
}

async function timeOpening() {
  const samples = { first: [] as number[], again: [] as number[], switched: [] as number[] };
  for (let round = 0; round < ROUNDS; round++) {
    const profile = await newProfile();
    const [first, firstMs] = await load(profile);
    await first.close();
    const [page, againMs] = await load(profile);
    await page.getByRole("link", { name: "empty" }).click();
    await page.getByRole("heading", { name: /^Ask/ }).waitFor();
    await page.evaluate(noteOpening);
    const clickedAt = await page.getByRole("link", { name: "general" }).evaluate((link: HTMLElement) => {
      const now = performance.now();
      link.click();
      return now;
    });
    samples.switched.push((await openedAt(page)) - clickedAt);
    samples.first.push(firstMs);
    samples.again.push(againMs);
    await profile.close();
  }
  return samples;
}

/** A reply of numbered tokens, 50 a second, with a paragraph or some code now and then. */
function streamTokens(count: number) {
  const tokens = Array.from(
    { length: count },
    (_, at) => `t${String(at).padStart(4, "0")}${at % 40 === 39 ? `\n\n${at % 200 === 199 ? CODE : ""}` : " "}`,
  );
  stage.model.script = { text: tokens.join(""), chunkChars: 6, chunkMs: 20 };
  return ask("Tell me everything");
}

/** From the moment that a token leaves the model to the frame that shows it. */
async function timeTokens(page: Page): Promise<number[]> {
  const sentAt: number[] = [];
  const { fetch: answer } = stage.model;
  stage.model.fetch = async (request) => {
    const response = await answer(request);
    let text = "";
    const stamp = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, stream) {
        text += /"content":"([^"]*)"/.exec(new TextDecoder().decode(chunk))?.[1] ?? "";
        while (text.includes(`t${String(sentAt.length).padStart(4, "0")}`)) sentAt.push(Date.now());
        stream.enqueue(chunk);
      },
    });
    return new Response(response.body?.pipeThrough(stamp), response);
  };
  const shownAt = await page.evaluateHandle(() => {
    const times: number[] = [];
    const replyOf = () => [...document.querySelectorAll("article")].at(-1);
    const previous = replyOf();
    new MutationObserver(() => {
      const count = (replyOf() !== previous && replyOf()?.textContent.match(/t\d{4}/g)?.length) || 0;
      requestAnimationFrame(() =>
        setTimeout(() => {
          while (times.length < count) times.push(Date.now());
        }),
      );
    }).observe(document, { childList: true, subtree: true, characterData: true });
    return times;
  });
  const count = 600;
  await streamTokens(count);
  await page.waitForFunction(([times, all]) => times.length === all, [shownAt, count] as const);
  stage.model.fetch = answer;
  return (await shownAt.jsonValue()).map((at, index) => at - (sentAt[index] ?? Number.NaN));
}

/** The time between frames while the wheel turns: to and fro over the reply that is being written, and then far back. */
async function timeFrames(page: Page): Promise<number[]> {
  await page.getByRole("log").hover();
  const frames = await page.evaluateHandle(() => {
    const times: number[] = [];
    requestAnimationFrame(function note(now) {
      times.push(now);
      requestAnimationFrame(note);
    });
    return times;
  });
  let isStreaming = true;
  const reply = streamTokens(600).finally(() => {
    isStreaming = false;
  });
  for (let turn = 0; isStreaming; turn++) {
    await page.mouse.wheel(0, turn < 120 && turn % 40 >= 20 ? 120 : -120);
  }
  await reply;
  const times = await frames.jsonValue();
  return times.slice(1).map((at, index) => at - (times[index] ?? 0));
}

function summary(samples: number[], targetMs: number) {
  const at = (share: number) =>
    Math.round(samples.toSorted((a, b) => a - b)[Math.ceil(samples.length * share) - 1] ?? Number.NaN);
  const over = samples.filter((ms) => Math.round(ms) > targetMs).length;
  return {
    samples: samples.length,
    "p50 ms": at(0.5),
    "p95 ms": at(0.95),
    "worst ms": at(1),
    "target ms": targetMs,
    over,
  };
}

try {
  ({ token } = await call<{ token: string }>("/api/admin/web/keys", { workspaceId: "bench", name: "Bench" }));
  await call(CHANNELS);
  await call(CHANNELS, { type: "issue", ref: "empty" });
  await fill();
  const { first, again, switched } = await timeOpening();
  const profile = await newProfile();
  const [reading] = await load(profile);
  const tokens = await timeTokens(reading);
  await reading.close();
  const frames = await timeFrames((await load(profile))[0]);
  const rows = [
    ["Opens, on a first visit", summary(first, 500), "p50"],
    ["Opens, on a later visit", summary(again, 500), "p50"],
    ["Opens, from another channel", summary(switched, 500), "p50"],
    ["A token is on screen", summary(tokens, 150), "p95"],
    ["A frame, scrolling during a reply", summary(frames, 50), "worst"],
  ] as const;
  printTable(`A channel of ${MESSAGES} messages, in Chromium ${browser.version()}`, Object.fromEntries(rows));
  for (const [name, row, judged] of rows) checkTarget(name, judged, row[`${judged} ms`], row["target ms"]);
} finally {
  await browser.close();
  await stage.close();
}
