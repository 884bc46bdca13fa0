import { APICallError, InvalidResponseDataError } from "@ai-sdk/provider";
import { sql } from "drizzle-orm";
import { expect } from "vitest";
import { ModelError } from "../../lib/model/error.ts";
import { secretsBlanker } from "../../lib/support/log.ts";
import { PLATFORMS, test, until } from "../support/world.ts";

const answered = (statusCode, body) =>
  new APICallError({
    message: "Bad Request",
    url: "",
    requestBodyValues: {},
    statusCode,
    responseBody: typeof body === "string" ? body : JSON.stringify(body),
  });
const saying = (status, message, more) => answered(status, { error: { message, ...more } });

test.for([
  ["OpenAI's body", saying(400, "No.", { type: "t", code: "c" }), { statusCode: 400, type: "t", code: "c" }],
  ["Cerebras's", answered(400, { message: "No.", type: "t", code: "c" }), { type: "t", code: "c" }],
  [
    "Google's list",
    answered(400, [{ error: { message: "No.", status: "INVALID_ARGUMENT" } }]),
    { type: "INVALID_ARGUMENT" },
  ],
  ["Ollama's", answered(400, { error: "No." }), {}],
  ["FastAPI's", answered(422, { detail: "No." }), { refusedPrompt: true }],
  ["plain text", answered(502, "No."), { statusCode: 502 }],
  ["a stream's object", { message: "No.", type: "t", code: 400 }, { statusCode: 400, type: "t", refusedPrompt: true }],
  ["a stream's event", { type: "error", error: { message: "No.", type: "t" } }, { type: "t" }],
  ["a failed response", { type: "response.failed", response: { error: { message: "No.", code: "c" } } }, { code: "c" }],
  ["a string", "No.", {}],
])("the reason is found in %s", ([, cause, fields]) => {
  expect(new ModelError(cause)).toMatchObject({ message: "No.", ...fields });
});

test("a stream that ends too soon is waited out like one that breaks off", () => {
  const cause = new InvalidResponseDataError({ data: {}, message: "Response stream ended without a finish reason." });
  expect(new ModelError(cause).mayPass).toBe(true);
});

test.for([
  ["model", saying(404, "model: claude-old", { type: "not_found_error" })],
  ["model", saying(400, "The model `llama-old` has been decommissioned", { code: "model_decommissioned" })],
  ["key", saying(401, "invalid x-api-key")],
  ["key", saying(400, "API key not valid. Please pass a valid API key.")],
  ["credit", saying(429, "You exceeded your current quota", { code: "insufficient_quota" })],
  ["credit", saying(402, "Insufficient Balance")],
  ["card", saying(403, "AI Gateway requires a valid credit card on file to service requests.")],
  ["access", saying(403, "Your project may not do that")],
  [undefined, saying(429, "Slow down")],
  [undefined, saying(404, "No endpoints found that support image input")],
  [undefined, saying(500, "model not found in cache")],
  [undefined, null],
])("%s is the lasting refusal in case %#", ([refusal, cause]) => {
  const error = new ModelError(cause);
  expect([error.refusal, error.refusedPrompt]).toEqual([refusal, false]);
});

const PROMPT = [
  { role: "system", content: "You are the assistant of the user. Name no schema." },
  {
    role: "user",
    content: [{ type: "text", text: "Pay Wilhelmina 48213 to the account\nZebra 私の秘密, is it too low" }],
  },
  {
    role: "user",
    content: [{ type: "file", mediaType: "image/png", data: `${"QUJD".repeat(20)}notion${"RUZH".repeat(20)}` }],
  },
  {
    role: "tool",
    content: [{ type: "tool-result", toolName: "t", output: { type: "json", value: { heron: { type: "ibis" } } } }],
  },
];

test.for([
  ["Invalid schema for function 'notion_search': 'anyOf' is not permitted in the user's tools[3].", undefined],
  ["messages.1.content: image/png is unsupported by notion", undefined],
  ["Flagged: 'wilhelmina', 48213", "Flagged: '…"],
  ["Unexpected 'Wilhel' at 7", "Unexpected '…' at 7"],
  ['Cannot parse "is it too low" here', 'Cannot parse "…" here'],
  [String.raw`Near "\nZebra \u79c1\u306e"`, 'Near " …"'],
  ["内容私の秘密违规", "内容…违规"],
  ["Unknown keys heron and ibis", "Unknown keys … and …"],
  [`Bad data ${"QUJD".repeat(18)}`, "Bad data …"],
  ["Wrong keys my-own-key, sk-proj-abcd************wxyz", "Wrong keys [secret], [secret]"],
])("the operator reads %j less the messages and the keys", ([message, reason = message]) => {
  const error = new ModelError({ message }, { model: "a/b", prompt: PROMPT });
  expect(error.reason(secretsBlanker({ MY_API_KEY: "my-own-key" }))).toBe(reason);
});

test.for(PLATFORMS)("%s: the log and the record have the reason, but for a DM only codes", async (name, { start }) => {
  const world = await start();
  const key = world.model.env.OPENAI_COMPATIBLE_API_KEY;
  world.model.script = { status: 400, errorMessage: `Frobnication of 'Wilhelmina' is disabled for ${key}` };
  await world.ask(world[name].mention("Ask Wilhelmina"));
  await world.ask(world[name].dm("Ask Wilhelmina"));

  const reason = "Frobnication of '…' is disabled for [secret]";
  const codes = { name: "ModelError", model: "openai-compatible/fake", statusCode: 400, type: "invalid_request_error" };
  const failures = world.logs.filter(({ message }) => message === "The turn failed").map(({ error }) => error);
  expect(failures).toEqual([
    { ...codes, causes: ["AI_APICallError"], message: reason },
    { ...codes, causes: ["AI_APICallError"] },
  ]);
  const label = "openai-compatible/fake, ModelError, HTTP 400, invalid_request_error, AI_APICallError";
  expect(
    await world.rows(
      sql`select reason from threadline.turns where conversation_id like ${`${world.id}/%`} order by id`,
    ),
  ).toEqual([{ reason: `The model failed (${label}): ${reason}` }, { reason: `The model failed (${label}).` }]);
});

test("a failure that a fallback made good has its reason too, but not in a group DM", async ({ start }) => {
  const world = await start({ env: { FALLBACK_MODELS: "openai-compatible/spare" } });
  world.model.script = ({ body }) => (body.model === "fake" ? { status: 404, errorMessage: "Sunset" } : {});
  const logged = () => world.logs.flatMap(({ error }) => (error?.name === "ModelError" ? [error.message] : []));
  await world.ask(world.slack.mention("Hi"));
  await until(() => logged().length === 1);
  await world.ask(world.slack.groupDm("Hi", { mention: true }));
  await until(() => logged().length === 2);
  expect(logged()).toEqual(["Sunset", undefined]);
});
