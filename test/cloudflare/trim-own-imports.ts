// What a bot's own code may import, and the Worker's build must then leave in.
import { anthropic } from "@ai-sdk/anthropic";
import { createMCPClient } from "@ai-sdk/mcp";
import { Pool } from "@neondatabase/serverless";
import { asSchema } from "ai";
import * as z from "zod/v3";

const olderSchema = () => asSchema(z.object({ id: z.string() })).jsonSchema;

export const ownImports = { anthropic, createMCPClient, Pool, olderSchema };
