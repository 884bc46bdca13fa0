import type { Tool } from "ai";
import type { ToolContext } from "../../../config/options.ts";
import type { Account } from "../account.ts";
import type { Catalog } from "../catalog.ts";
import { inputOf } from "../schema/input.ts";
import { LINK_MINUTES, type Links } from "./links.ts";

const inputSchema = inputOf({}).schema;

/** Stands in for a server's tools until the person has signed in. */
export function signInTool(account: Account, links: Links, catalog: Catalog): Tool {
  const { name } = account;
  return {
    title: `Sign in to ${name}`,
    description: `The person is not signed in to ${name}, so its tools are missing. Call this when they need ${name}. It sends them a private sign-in link.`,
    inputSchema,
    needsApproval: false,
    metadata: { readOnly: true },
    async execute(_, options) {
      const { thread, requester, platform } = options.context as ToolContext;
      // They may have signed in through another instance a moment ago.
      if (typeof (await catalog.reload(account)) === "object") {
        return `The person is signed in to ${name} already. Its tools are available from their next message on.`;
      }
      const link = await links.issue(account, `${requester.name ?? requester.userId} on ${platform}`);
      const text = `[Sign in to ${name}](${link})\nThis link is for you alone. It works once, within ${LINK_MINUTES} minutes.`;
      await thread.whisper(text).catch(() => {
        // The platform's own error may quote the link.
        throw new Error("The link could not be sent privately. The person can ask again in a direct message.");
      });
      return "The person got a sign-in link in private. Ask them to open it, and to write again afterwards.";
    },
  };
}
