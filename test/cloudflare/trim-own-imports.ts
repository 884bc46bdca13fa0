// What a bot's own code may import, and the Worker's build must then leave in.
import { asSchema } from "ai";
import * as z from "zod/v3";

export { anthropic } from "@ai-sdk/anthropic";
export { createMCPClient } from "@ai-sdk/mcp";
export { Pool } from "@neondatabase/serverless";
export const olderSchema = () => asSchema(z.object({ id: z.string() })).jsonSchema;
