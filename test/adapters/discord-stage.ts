import { discord as discordAdapter } from "threadline/discord";
import { createFakeDiscord } from "../../testing/index.ts";

/**
 * The adapter against the fake, with no core between them. `admitting` gets the fake, for its ids.
 * `intercept` sees each request, and may answer in the fake's place.
 */
export async function setUp(admitting = (_discord) => ({}), intercept = (_request) => undefined) {
  const discord = await createFakeDiscord({ origin: "http://127.0.0.1:1/discord" });
  const adapter = await discordAdapter().create({
    env: discord.env,
    async fetch(url, init) {
      const request = new Request(url, init);
      return intercept(request) ?? discord.fetch(request);
    },
    log: { debug() {}, info() {}, warn() {}, error() {} },
    name: "discord",
    userName: "Threadline",
    admits: { autoRespond: [], bots: [], reactions: false, ...admitting(discord) },
  });
  let nonces = 0;
  const stamp = (isFirst = true) => ({ reference: "ref", nonce: `ref-${nonces++}`, isFirst });
  async function receive(sent) {
    const [request] = await sent.webhooks();
    return adapter.receive({ method: "POST", url: request.url, headers: request.headers, body: await request.text() });
  }
  const hear = async (sent) => (await receive(sent)).message;

  return {
    discord,
    adapter,
    stamp,
    receive,
    hear,
    routes: () => discord.calls.map(({ name }) => name),

    /** Begins a turn. */
    async turn(sent) {
      const question = await hear(sent);
      const place = await adapter.lifecycle.open(question.place, question);
      return {
        question,
        place,
        show: (page, shown?, using = stamp()) =>
          adapter.show(place, { text: "Summary", plain: false, final: true, ...page }, shown, using),
        find: () => adapter.find(place, { reference: "ref", after: question.position }),
        last: () => discord.botMessages(sent).at(-1),
      };
    },
  };
}

export const approval = (threadId) => ({
  title: "Run delete_file?",
  request: {
    requestId: "request-0123456789ab",
    threadId,
    buttons: [
      { label: "Approve", choice: "approve1", tone: "primary" },
      { label: "Deny", choice: "no", tone: "danger" },
    ],
  },
});
