// What a bot's own code may import, and the Worker's build must then leave in.
import { anthropic } from "@ai-sdk/anthropic";
import { createMCPClient } from "@ai-sdk/mcp";
import { Pool } from "@neondatabase/serverless";
import { asSchema } from "ai";
import * as z from "zod/v3";
import { openUpstash } from "../../lib/store/redis/upstash.ts";

const olderSchema = () => asSchema(z.object({ id: z.string() })).jsonSchema;
const { redis } = openUpstash("http://127.0.0.1:1", "token", async () => Response.json({ result: "2.5" }));

export const ownImports = { anthropic, createMCPClient, Pool, olderSchema, redis };
