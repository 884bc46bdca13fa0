import { slack as slackAdapter } from "../../../adapters/slack/index.ts";
import { createFakeSlack } from "../../../testing/slack/index.ts";

export const stamp = { reference: "ref1", nonce: "ref1-0-0", isFirst: true };

export const page = (fields) => ({ text: "", plain: false, final: true, ...fields });

/**
 * The adapter alone, against a fake workspace. `admit` gets the fake and says what else is let through.
 * `env` names one of the fake's sets of variables. `intercept` sees each request first, and may answer it.
 */
export async function stage({
  admit = (_slack) => ({}),
  agentView = false,
  options = {},
  env = "env",
  intercept = (_request) => undefined,
} = {}) {
  const slack = await createFakeSlack({ origin: "http://127.0.0.1:1/slack" });
  const warnings: string[] = [];
  const ignore = () => {};
  const adapter = await slackAdapter({ agentView, ...options }).create({
    name: "slack",
    userName: "Threadline",
    admits: { autoRespond: [], bots: [], reactions: false, ...admit(slack) },
    env: slack[env],
    fetch: async (url, init) => {
      const request = new Request(url, init);
      return intercept(request) ?? slack.fetch(request);
    },
    log: { debug: ignore, info: ignore, error: ignore, warn: (message) => warnings.push(message) },
  });
  const take = async (request) =>
    adapter.receive({ url: request.url, headers: request.headers, body: await request.text() });
  const receive = async (sent) => Promise.all((await sent.webhooks()).map(take));
  const hear = async (sent) => (await receive(sent))[0].message;
  const argsOf = (name) => slack.calls.filter((call) => call.name === name).map((call) => call.args);
  return { slack, adapter, warnings, take, receive, hear, argsOf };
}
