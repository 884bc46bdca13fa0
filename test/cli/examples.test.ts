import { globSync, readFileSync } from "node:fs";
import { cp, symlink } from "node:fs/promises";
import { join, resolve } from "node:path";
import { createParser } from "eventsource-parser";
import { expect, onTestFinished, test } from "vitest";
import { until } from "../support/world.ts";
import { createProject } from "./support.ts";

/** Starts an example as its page says, with no variables, and watches one pane of its playground. */
async function play(example, platform, place) {
  const project = await createProject({});
  const filter = (path) => !/\.(threadline|env)/.test(path.slice(resolve("examples").length));
  await cp(resolve("examples", example), join(project.folder, example), { recursive: true, filter });
  await symlink(resolve("node_modules"), join(project.folder, "node_modules"), "junction");
  const dev = project.start(["dev", example, "--port", "0", "--json"]);
  const { playground } = JSON.parse(await until(() => dev.output.stdout.includes("\n") && dev.output.stdout, 90_000));

  let threads = [];
  const parser = createParser({ onEvent: ({ data }) => (threads = JSON.parse(data).panes[platform][place]) });
  const leaving = new AbortController();
  onTestFinished(() => leaving.abort());
  const { body } = await fetch(`${playground}/events`, { signal: leaving.signal });
  const events = new WritableStream({ write: (chunk) => parser.feed(chunk) });
  body
    .pipeThrough(new TextDecoderStream())
    .pipeTo(events)
    .catch(() => {});

  async function post(path, json) {
    const init = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(json) };
    expect((await fetch(`${playground}/${path}`, init)).status).toBe(202);
  }
  const messages = () => threads.flatMap(({ root, replies }) => [root, ...replies]);
  return {
    post,
    write: (text, more) => post("messages", { platform, place, thread: threads[0]?.root.id, text, ...more }),
    shows: (words) => until(() => messages().find((message) => JSON.stringify(message).includes(words)), 30_000),
  };
}

test.for(["support", "on-call"])("%s has under 100 lines", (example) => {
  const sources = globSync(`examples/${example}/*.ts`).filter((file) => !file.endsWith(".test.ts"));
  expect(sources.flatMap((file) => readFileSync(file, "utf8").trimEnd().split("\n")).length).toBeLessThan(100);
});

test("the support bot answers a post in the playground's forum, and hands off", async () => {
  const { write, shows } = await play("support", "discord", "forum");
  await write("Nothing moves.", { title: "Sync is stuck" });
  await shows("https://example.com/guide/troubleshooting#sync-is-stuck");
  await write("I need a human");
  await shows("They have asked for a person.");
});

test("the on-call bot takes an alert in the playground, and sees a rollback through", async () => {
  const { post, write, shows } = await play("on-call", "slack", "channel");
  await post("api/triggers/pager", { id: "1", summary: "High error rate" });
  await shows("https://example.com/runbooks#high-error-rate");
  await write('run roll_back {"service":"checkout","environment":"production"}');
  await post("clicks", { platform: "slack", id: (await shows('"Approve"')).id, label: "Approve" });
  await shows("checkout in production is back on v41.");
});
