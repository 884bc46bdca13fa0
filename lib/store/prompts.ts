// A prompt is stored as what it was made of. Its messages are not copied, so it shows only what is still kept of them.
import type { Author } from "../contract/message.ts";

/** Where a stretch of history begins: a turn, and how many of its last messages are in. */
export type Start = [turnId: number, messages: number];

/** How a prompt was put together. It holds nobody's words. */
export interface Recipe {
  at: number;
  model: string;
  history?: Start | undefined;
  hasGap?: boolean | undefined;
  hasContext?: boolean | undefined;
  /** The last turn that its summary covered. */
  summaryUpTo?: number | undefined;
  factIds?: number[] | undefined;
  /** The tools whose earlier results it held. */
  resultsOf?: string[] | undefined;
  /** The files that went as they are. */
  fileIds?: string[] | undefined;
  /** Those that it only named, as their messages had left the history. */
  olderFileIds?: string[] | undefined;
  notes?: string[] | undefined;
  /** Names and zones, as far as they had been looked up. */
  people: Author[];
  maxTokens: number;
  mergeStrategy?: string | undefined;
  /** Of the messages, by which a later change to them shows. */
  size: [messages: number, chars: number];
  /** What the agent's own code made for this turn, and is stored apart. */
  own?: { system?: boolean; messages?: boolean } | undefined;
  /** The id of its setup, once that is stored. */
  setupId?: string;
}

export interface GivenPrompt {
  recipe: Recipe;
  /** The instructions and tools, as JSON. Turns in one place that have the same share a row. */
  setup: string;
  /** As JSON. */
  own?: string | undefined;
}
