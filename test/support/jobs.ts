import { recorded } from "./tools.ts";

export const PUBLIC = { PUBLIC_URL: "https://bot.test" };
export const SECRET = "the-secret-of-the-pager";

/** A tool that makes a job. `then` may do more with it, and return something else. */
export function building(options = {}, then = (job, _context) => job) {
  const urls = [];
  const { timeoutMs, ...rest } = options;
  const { tool, runs } = recorded(rest, async (_input, context) => {
    const job = await context.job({ timeoutMs });
    urls.push(job.url);
    return then(job, context);
  });
  return { tool, runs, urls };
}

export const posting = (url, body, headers = {}) =>
  new Request(new URL(url, PUBLIC.PUBLIC_URL), { method: "POST", body, headers });
