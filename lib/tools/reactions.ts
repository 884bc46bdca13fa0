import type { Tool, ToolSet } from "ai";
import * as z from "zod";
import type { ChannelOptions, ToolContext } from "../config/options.ts";

function reaction(description: string, remove: boolean): Tool {
  const inputSchema = z.object({
    emoji: z.string().min(1).max(100).describe("A name such as thumbsup"),
    messageId: z
      .string()
      .regex(/^[\w.:-]{1,100}$/)
      .optional()
      .describe("Leave out for the message being answered"),
  });
  return {
    description,
    inputSchema,
    // Doing it twice has the effect of doing it once.
    metadata: { readOnly: true },
    async execute({ emoji, messageId }: z.infer<typeof inputSchema>, { context }) {
      await (context as ToolContext).thread.react(emoji.replace(/^:|:$/g, ""), { messageId, remove });
      return "Done.";
    },
  };
}

let tools: ToolSet | undefined;

export function reactionTools({ tools: isOn = true }: Pick<ChannelOptions, "tools">): ToolSet {
  tools ??= {
    add_reaction: reaction("Adds an emoji reaction to a message in this conversation.", false),
    remove_reaction: reaction("Removes one of your emoji reactions.", true),
  };
  return isOn ? { ...tools } : {};
}
