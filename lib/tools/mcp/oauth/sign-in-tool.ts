import type { Tool } from "ai";
import type { ToolContext } from "../../../config/options.ts";
import { tokenIn } from "../../../support/job-address.ts";
import type { Account } from "../account.ts";
import type { Catalog } from "../catalog.ts";
import { inputOf } from "../schema/input.ts";
import type { Grants } from "./grants.ts";
import { LINK_MINUTES, type Links, SIGN_IN_MS } from "./links.ts";

const inputSchema = inputOf({}).schema;

/** Stands in for a server's tools until the person has signed in. */
export function signInTool(
  account: Account,
  links: Links,
  catalog: Catalog,
  finish: (token: string, result: string) => Promise<unknown>,
): Tool {
  const { name } = account;
  return {
    title: `Sign in to ${name}`,
    description: `The person is not signed in to ${name}, so its tools are missing. Call this when they need ${name}. It sends them a private sign-in link, and returns once they have used it.`,
    inputSchema,
    needsApproval: false,
    metadata: { readOnly: true },
    async execute(_, options) {
      const { thread, requester, platform, job: makeJob } = options.context as ToolContext;
      const job = await makeJob({ timeoutMs: SIGN_IN_MS, title: `the sign-in to ${name}` });
      // They may have signed in through another instance a moment ago. The run gets the tools when it goes on.
      if (typeof (await catalog.reload(account)) === "object") {
        await finish(tokenIn(job.url), `The person is signed in to ${name} already. Go on with what they asked.`);
        return job;
      }
      const link = await links.issue(account, `${requester.name ?? requester.userId} on ${platform}`, tokenIn(job.url));
      const text = `[Sign in to ${name}](${link})\nThis link is for you alone. It works once, within ${LINK_MINUTES} minutes.`;
      await thread.whisper(text).catch(() => {
        // The platform's own error may quote the link.
        throw new Error("The link could not be sent privately. The person can ask again in a direct message.");
      });
      return job;
    },
  };
}

export function signOutTool(account: Account, grants: Grants, catalog: Catalog): Tool {
  const { name } = account;
  return {
    title: `Sign out of ${name}`,
    description: `Signs the person out of ${name}, if they ask for that.`,
    inputSchema,
    needsApproval: false,
    // Running it twice does no harm.
    metadata: { readOnly: true },
    async execute() {
      await grants.remove(account);
      await catalog.markSignedOut(account);
      return `The person is signed out: the bot has deleted its tokens for their ${name} account.`;
    },
  };
}
