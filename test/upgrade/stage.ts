// What record.ts, which runs on a release, has in common with the tests, which run on today's code.
import { tool } from "ai";
import { discord } from "threadline/discord";
import { slack } from "threadline/slack";
import { web } from "threadline/web";
import { vi } from "vitest";
import * as z from "zod";
import { Guild } from "../../testing/discord/guild.ts";
import { Workspace } from "../../testing/slack/workspace.ts";
import { words } from "../support/world.ts";
import { ADMIN_TOKEN, webClient } from "../web/client.ts";

export const IMAGE = Buffer.from("\x89PNG\r\n\x1a\nan image", "latin1");
export const ORDER = { total: 12.5, lines: [{ sku: "b-2", count: 2 }], paid: true };
export const WHOLE = words(60);

const INPUTS = {
  remember: { fact: "Prefers tea" },
  schedule: { action: "remind", when: "0 * * * *", text: "Stretch", timeZone: "UTC" },
  search_history: { query: "question-0", time_range: "all_time" },
};

const textOf = ({ content }) => (Array.isArray(content) ? content.map(({ text }) => text).join("") : (content ?? ""));

/** A message such as "#look_up #refund order-A" has the model make those calls in turn, and repeat their results. */
export function script({ prompt, body: { messages } }) {
  if (prompt.includes("Bring the summary")) return { text: `Summary of ${prompt.match(/question-\d+/g).join(" ")}` };
  const at = messages.findLastIndex((message) => message.role === "user" && /order-|question-/.test(textOf(message)));
  const [, asked, order] = /((?:#\w+ )*)((?:order|question)-\w+)/.exec(textOf(messages[at]));
  const results = messages.slice(at).filter(({ role }) => role === "tool");
  const name = asked.match(/\w+/g)?.[results.length];
  if (name) return { toolCalls: [{ name, input: INPUTS[name] ?? { order } }] };
  if (results.length) return { text: `Done with ${order}: ${textOf(results.at(-1))}` };
  return { text: order.startsWith("order") ? WHOLE : `Answer to ${order}` };
}

/** The options of a world. Each run of a tool is noted in `runs`. */
export function optionsFor(runs) {
  const noted = (name, result, more = {}) => ({
    [name]: tool({
      inputSchema: z.object({ order: z.string() }),
      execute: ({ order }) => runs.push(`${name} ${order}`) && result,
      ...more,
    }),
  });
  const showing = (data) => ({
    toModelOutput: () => ({
      type: "content",
      value: [{ type: "file", mediaType: "image/png", data: { type: "data", data } }],
    }),
  });
  const tools = {
    ...noted("refund", "refunded", { needsApproval: true }),
    ...noted("look_up", ORDER),
    ...noted("ship", "shipped"),
    ...noted("hang", new Promise(() => {})),
    ...noted("photo", "taken", showing(IMAGE.toString("base64"))),
    ...noted("scan", "taken", showing(new Uint8Array(IMAGE))),
  };
  return {
    agent: { tools },
    env: { ADMIN_TOKEN },
    channels: {
      adapters: { slack: slack(), discord: discord(), web: web() },
      chatOptions: { messageHistory: { maxMessages: 10 } },
    },
  };
}

export const throughWeb = (world) => (path, init) =>
  world.post(new Request(new URL(path, "https://bot.example"), init));

export const webAs = (world, headers) => webClient(throughWeb(world), headers);

/** The state behind the fakes, which they show only by using it. */
export function statesOf(fakes) {
  const behind = (State, fake) => {
    const spy = vi.spyOn(State.prototype, "add");
    fake.say("Hello");
    const [state] = spy.mock.contexts;
    spy.mockRestore();
    return state;
  };
  return { slack: behind(Workspace, fakes.slack), discord: behind(Guild, fakes.discord) };
}
