import { prepareJsonCall } from "./call.ts";
import type { Database } from "./postgres/index.ts";

/** A message, with its text split at the first hit. Each side is cut some way beyond `chars`. */
export interface Entry {
  id: string;
  conversationId: string;
  author: string;
  at: number;
  before: string;
  hit: string;
  after: string;
}

interface Reading {
  audiences: string[];
  chars: number;
}

interface Range extends Reading {
  hours: number;
  limit: number;
  /** Where `total` stops. */
  count: number;
}

/** The functions are in migrations/0001_search_functions.sql. Each call is one round trip. */
const call =
  <Input extends Reading>(name: string) =>
  (db: Database, input: Input) =>
    prepareJsonCall<Input, { total: number; entries: Entry[] }>(db, "threadline", name)(input);

/** Newest first. */
export const findMessages = call<Range & { query: string; conversationId: string | undefined }>("search_messages");

/** The latest message of each conversation, newest first. */
export const listConversations = call<Range>("search_conversations");

/** Oldest first. */
export const messagesAround = call<Reading & { id: string; before: number; after: number }>("search_around");
