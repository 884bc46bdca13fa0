/** What the panel's frame tells the page around it. It holds nothing secret. */
export type FromFrame = { threadline: "ready" | "token-wanted" | "close" };

export type ToFrame = { threadline: "token"; token: string | undefined } | { threadline: "focus" };
