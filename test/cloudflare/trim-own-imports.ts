// What a bot's own code may import, and the Worker's build must then leave in.
export { anthropic } from "@ai-sdk/anthropic";
export { Pool } from "@neondatabase/serverless";
