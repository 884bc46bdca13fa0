// Uses the packages that the Worker's build trims, as the bot does, and reports what they send and give back.
import { sql } from "drizzle-orm";
import { loadModel, transcriberLoader } from "../../lib/agent/model.ts";
import { readEnvironment } from "../../lib/config/environment.ts";
import { openNeon } from "../../lib/store/postgres/neon.ts";
import { createRedisCoordinator } from "../../lib/store/redis/coordinator.ts";
import { openUpstash } from "../../lib/store/redis/upstash.ts";
import { functionSchema } from "../../lib/store/sql/index.ts";

const environment = readEnvironment({
  ANTHROPIC_API_KEY: "key",
  OPENAI_API_KEY: "key",
  GOOGLE_GENERATIVE_AI_API_KEY: "key",
  AI_GATEWAY_API_KEY: "key",
  OPENAI_COMPATIBLE_BASE_URL: "http://127.0.0.1:1/v1",
});

async function exchange(answer, work) {
  const requests = [];
  const fetch = async (url, { body }) => {
    requests.push({ url: String(url), body });
    return typeof answer === "string" ? new Response(answer) : Response.json(answer);
  };
  return { requests, result: await work(fetch) };
}

const askModel = (name, events) =>
  exchange(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(""), async (fetch) => {
    const image = { type: "file", mediaType: "image/png", data: { type: "data", data: "AAAA" } };
    const { stream } = await (await loadModel(name, environment, fetch)).doStream({
      prompt: [{ role: "user", content: [{ type: "text", text: "Hi" }, image] }],
      tools: [
        { type: "function", name: "find", inputSchema: { type: "object", properties: { id: { type: "string" } } } },
      ],
    });
    return (await Array.fromAsync(stream)).map(({ type, delta }) => delta ?? type);
  });

const transcribe = (name, answer) =>
  exchange(answer, async (fetch) => {
    const model = await transcriberLoader("MODEL", name, environment, fetch)();
    return (await model.doGenerate({ audio: Uint8Array.of(1, 2), mediaType: "audio/wav" })).text;
  });

const query = (answer) =>
  exchange(answer, async (fetch) => {
    const { db } = openNeon("postgres://user:secret@host.neon.tech/db", undefined, fetch, 1000);
    return (await db.execute(sql`select ${Uint8Array.of(1, 255)}, ${{ a: [1] }}, ${"text"}`)).rows;
  });

// Not taken by its name, as naming it here would keep the package whole.
const clientOver = (fetch) =>
  Object.values(openUpstash("http://127.0.0.1:1", "token", fetch)).find((each) => each.eval);

const coordinate = (answer) =>
  exchange(answer, (fetch) => createRedisCoordinator(clientOver(fetch), "bot", 1000).lead("socket", "me", 5000, true));

export const probes = { askModel, transcribe, query, coordinate, functionSchema, client: clientOver(fetch) };
