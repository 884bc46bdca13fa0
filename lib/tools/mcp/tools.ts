import type { Tool, ToolSet } from "ai";
import type { ToolContext } from "../../config/options.ts";
import type { Log } from "../../contract/host.ts";
import { type Account, SignedOut } from "./account.ts";
import type { Catalog } from "./catalog.ts";
import type { Client, Definition, Listing } from "./client.ts";
import { createNamer } from "./names.ts";
import { readResult, toModelOutput } from "./result.ts";
import { inputOf } from "./schema/input.ts";

/** Turns listings into AI SDK tools. A listing's tools are made once, and every turn gets the same objects. */
export function createToolMaker(allServers: string[], client: Client, catalog: Catalog, log: Log) {
  const made = new WeakMap<Listing, ToolSet>();
  const told = new Set<string>();

  function toolOf(account: Account, listing: Listing, tool: Definition): Tool {
    const { schema, forServer } = inputOf(tool.inputSchema);
    return {
      ...(tool.title && { title: tool.title }),
      ...(tool.description && { description: tool.description }),
      inputSchema: schema,
      needsApproval: !tool.readOnly,
      metadata: { readOnly: tool.readOnly },
      toModelOutput,
      async execute(given: Record<string, unknown>, options) {
        const context = options.context as ToolContext;
        // A session can hold what was said, so it stays with one person in one conversation.
        const caller = JSON.stringify([context.platform, context.requester.userId, context.thread.id]);
        const { idempotencyKey } = context;
        const input = forServer(given);
        const call = { account, listing, tool, input, caller, idempotencyKey, signal: options.abortSignal };
        try {
          return await client.call(call, (result, secrets) => readResult(result, secrets, context));
        } catch (error) {
          if (error instanceof SignedOut) await catalog.markSignedOut(account);
          throw error;
        }
      },
    };
  }

  function make(account: Account, listing: Listing): ToolSet {
    const names = listing.tools.map(({ name }) => name);
    const nameOf = createNamer(account.name, allServers, names);
    const entries = listing.tools.flatMap((tool) => {
      const name = nameOf(tool.name);
      try {
        return [[name, toolOf(account, listing, tool)]];
      } catch (error) {
        const fields = { server: account.name, tool: name, problem: (error as Error).message };
        if (!told.has(name)) log.error("An MCP tool is left out, as no model would take its schema", fields);
        told.add(name);
        return [];
      }
    });
    return Object.fromEntries(entries);
  }

  return (account: Account, listing: Listing): ToolSet => {
    const tools = made.get(listing) ?? make(account, listing);
    made.set(listing, tools);
    return tools;
  };
}
