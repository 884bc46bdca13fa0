// Uses parts of packages that Threadline itself never does, as a bot's own code may.
import { createAnthropic } from "@ai-sdk/anthropic";
import { createGoogleGenerativeAI } from "@ai-sdk/google";
import { Pool } from "@neondatabase/serverless";
import { Redis } from "@upstash/redis";
import { asSchema, cosineSimilarity, parsePartialJson } from "ai";
import { z } from "zod";
import * as z3 from "zod/v3";

export async function useRareExports() {
  const redis = new Redis({ request: async () => ({ result: "2.5" }) });
  return [
    z.string().safeParse(1, { error: z.locales.de().localeError }).error.issues[0].message,
    z.stringbool().parse("yes"),
    (await asSchema(z3.object({ id: z3.string() })).jsonSchema).properties.id.type,
    cosineSimilarity([1, 0], [2, 0]),
    (await parsePartialJson('{"word":"cut')).value.word,
    createAnthropic({ apiKey: "key" }).tools.webSearch_20250305().id,
    createGoogleGenerativeAI({ apiKey: "key" }).embedding("embedder").modelId,
    new Pool({ max: 3 }).options.max,
    await redis.hincrbyfloat("key", "field", 1.5),
  ].join(", ");
}
