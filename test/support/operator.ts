import { calls } from "./tools.ts";
import { pausing } from "./world.ts";

export const CORRECTION = "Actually, staging only";
export const ASKED = "Restart the service";

/** A model that restarts what it was last told to, and then reports. Its first call waits for `go`. */
export function operator(world) {
  const { script: first, go } = pausing("On it.", 0);
  world.model.script = ({ prompt, body: { messages } }, index) => {
    const done = /restarted \w+/.exec(messages.findLast(({ role }) => role === "tool")?.content)?.[0];
    const isWorking =
      messages.some(({ role }) => role === "tool") ||
      (prompt.includes(ASKED) && messages.every(({ role }) => role !== "assistant"));
    if (done || !isWorking) return { text: done ? `I ${done}.` : "Just talk." };
    const order = /Actually, (\w+)/.exec(prompt)?.[1] ?? "production";
    return { ...calls("restart", { order }), pauseAfterChunks: index ? undefined : first.pauseAfterChunks };
  };
  return go;
}
