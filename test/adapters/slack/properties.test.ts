import { runInNewContext } from "node:vm";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { decodeText } from "../../../adapters/slack/blocks.ts";
import { slackMessage } from "../../../adapters/slack/content.ts";
import { normaliseMessage } from "../../../adapters/slack/normalise.ts";
import { styleFor } from "../../../adapters/slack/style.ts";
import { WebhookError } from "../../../lib/contract/errors.ts";
import { paths, replaced } from "../../properties/support.ts";
import { page, stage, stamp } from "./stage.ts";

const RUNS = { seed: 11, numRuns: 400 };
const AWKWARD = [
  "<",
  ">",
  "&",
  "&amp;",
  "&lt;",
  "|",
  "@",
  "<@",
  "<!",
  "<@S1>",
  "<@U1>",
  "<!here>",
  "@here",
  "@channel",
  "@everyone",
  "<!subteam^S1>",
  "<https://",
  "here",
  "-",
  "*",
  "**",
  "_",
  "`",
  "```",
  "[",
  "](",
  "\n",
  " ",
  "😀",
  "👩‍👩‍👧",
];
const words = fc
  .array(fc.oneof(fc.constantFrom(...AWKWARD), fc.string({ unit: "grapheme", maxLength: 4 })), {
    maxLength: 30,
    size: "max",
  })
  .map((pieces) => pieces.join("").replaceAll("\u200b", ""));

const escaped = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const visible = (text) => text.replaceAll("\u200b", "");

const place = { channel: "C1", recipient: {} };
const [STREAM, EDIT, PLAIN] = [{ streaming: true }, {}, { plain: true }].map((wanted) => styleFor(place, wanted));

describe("the event parser", () => {
  test("gives a message, nothing or a 400, whatever takes the place of any part of any payload", async () => {
    const { slack, adapter, hear, take } = await stage({ admit: () => ({ reactions: true, bots: ["B1"] }) });
    const extra = {
      blocks: [
        { type: "table", rows: [[{ type: "rich_text_section", elements: [{ type: "link", url: "https://a" }] }]] },
      ],
      attachments: [{ is_share: true, text: "Quoted", fields: [{ title: "A", value: "B" }] }],
    };
    const root = slack.mention("Hi", {
      extra,
      files: [{ name: "a.txt", mimeType: "text/plain", data: "a" }],
      external: true,
    });
    const { place, threadId } = await hear(root);
    const request = { requestId: "r1", threadId, buttons: [{ label: "Yes", choice: "yes" }] };
    await adapter.show(place, page({ text: "Sure?", panel: { title: "Sure?", request } }), undefined, stamp);
    const click = slack.click(slack.botMessages(root)[0], "Yes");
    const acts = [
      root,
      click,
      slack.command("Hi"),
      slack.edit(root, "Ho"),
      slack.react(root, "eyes"),
      slack.pressStop(root),
      slack.remove(slack.dm("Oops")),
      slack.revokeTokens("oauth"),
    ];
    const form = (fields) =>
      slack.sign(String(new URLSearchParams(fields)), { contentType: "application/x-www-form-urlencoded" });
    const samples = await Promise.all(
      acts.map(async (sent) => {
        const body = await (await sent.webhooks()).at(-1).text();
        if (body.startsWith("{")) return [JSON.parse(body), (it) => slack.sign(JSON.stringify(it) ?? "")];
        const fields = Object.fromEntries(new URLSearchParams(body));
        if (fields.payload) return [JSON.parse(fields.payload), (it) => form({ payload: JSON.stringify(it) })];
        return [fields, (it) => form({ ...it })];
      }),
    );
    const targets = samples.flatMap(([payload, send]) => [...paths(payload)].map((path) => ({ payload, path, send })));
    const outcomes = { message: 0, nothing: 0, refused: 0 };
    await fc.assert(
      fc.asyncProperty(
        fc.constantFrom(...targets),
        fc.oneof(fc.jsonValue(), words, fc.constant(undefined)),
        async (target, value) => {
          const received = await take(await target.send(replaced(target.payload, target.path, value))).catch(
            (error) => {
              if (!(error instanceof WebhookError && error.status === 400)) throw error;
            },
          );
          outcomes[received ? (received.message ? "message" : "nothing") : "refused"]++;
          const { id, position, sentAt, text, workspaceId, channelId, author } = received?.message ?? {};
          if (!received?.message) return;
          for (const each of [id, workspaceId, channelId, author.userId]) expect(each).toMatch(/./s);
          expect([position, typeof text, Number.isFinite(sentAt)]).toEqual([
            expect.stringMatching(/^\d+\.\d+$/),
            "string",
            true,
          ]);
        },
      ),
      { ...RUNS, numRuns: 1500 },
    );
    expect(Math.min(...Object.values(outcomes))).toBeGreaterThan(20);
  });

  test("gives back exactly what a person typed", async () => {
    const { slack, hear } = await stage();
    slack.grantScopes([]);
    await fc.assert(
      fc.asyncProperty(words, async (text) => {
        expect((await hear(slack.command(escaped(text)))).text).toBe(text);
        const message = slack.dm(escaped(text));
        expect((await hear(message)).text).toBe(text);
      }),
      { ...RUNS, numRuns: 200 },
    );
  });

  test("keeps both the address and the label of a link", async () => {
    await fc.assert(
      fc.property(fc.webUrl({ withQueryParameters: true }), fc.oneof(fc.constant(""), words), (url, label) => {
        const text = decodeText(`<${escaped(url)}|${escaped(label)}>`);
        expect([text.includes(url), text.includes(label)]).toEqual([true, true]);
      }),
      RUNS,
    );
  });
});

describe("formatting", () => {
  test("loses no character, and leaves no group mention live", async () => {
    await fc.assert(
      fc.property(words, (text) => {
        for (const style of [STREAM, EDIT, PLAIN]) {
          const shown = style.format(text, false);
          expect(visible(shown)).toBe(style.plain ? escaped(text) : text);
          for (const each of [shown, style.format(text, true)])
            expect(each).not.toMatch(/<!(here|channel|everyone|subteam)|<@S\d|(^|\s)@(here|channel|everyone)($|\s)/);
        }
      }),
      RUNS,
    );
  });

  test("never takes back what a stream has been sent", async () => {
    await fc.assert(
      fc.property(words, (text) => {
        const whole = STREAM.format(text, false);
        for (let end = 0; end <= text.length; end++) {
          const sent = STREAM.format(text.slice(0, end), true);
          expect(whole.slice(0, sent.length)).toBe(sent);
        }
      }),
      { ...RUNS, numRuns: 200 },
    );
  });
});

// At this size linear work takes milliseconds, and quadratic work many minutes. No load spans that gap.
test("the work is linear in a megabyte of any repeated pattern", async () => {
  const setting = { workspaceId: "T1", channel: "D1", botUser: "U1", admits: { autoRespond: [], bots: [] } };
  const pattern = fc.array(fc.constantFrom(...AWKWARD, "a", "<@U1|", "<https://a|", "\t"), {
    minLength: 1,
    maxLength: 3,
  });
  await fc.assert(
    fc.property(fc.constantFrom("", "<https://", "<https://a|", "<@U1", "<@U1|", "<@U1>"), pattern, (start, pieces) => {
      const text = start + "".padEnd(2 ** 20, pieces.join(""));
      function work() {
        const attachments = [{ text }];
        const message = normaliseMessage(slackMessage.parse({ ts: "1.1", user: "U2", text, attachments }), setting);
        return [message.text, STREAM.format(text, true), EDIT.format(text, true), PLAIN.format(text, true)];
      }
      for (const result of runInNewContext("work()", { work }, { timeout: 20_000 }))
        expect(result.length).toBeGreaterThan(1000);
    }),
    { ...RUNS, numRuns: 30, endOnFailure: true },
  );
});
