import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { literal } from "../../adapters/chat-sdk/format.ts";
import { pageBody } from "../../adapters/discord/body.ts";
import { panelPayload } from "../../adapters/discord/panel.ts";
import { styleFor, toDiscordMarkdown } from "../../adapters/discord/style.ts";
import { Paginator } from "../../lib/reply/paginate.ts";
import { fenceAtEnd } from "../../lib/support/fences.ts";
import { markFor, withMark } from "../../lib/support/mark.ts";
import { mendMarkdown } from "../../lib/support/mend.ts";
import { bridgeTelegram } from "../chat-sdk/support.ts";
import { eachLongRun, letters, markdown } from "./support.ts";

const RUNS = { seed: 3, numRuns: 500 };
const LONG = 2 ** 19;
const DISCORD = styleFor({}, { plain: false });

describe("mending", () => {
  test.for([
    ["some **bo", "some **bo**"],
    ["a `call(", "a `call(`"],
    ["```js\nconst a", "```js\nconst a\n```"],
    ["x = a[i", "x = a[i"],
    ["within [0, 1) it **is", "within [0, 1) it **is**"],
    ["see [the guide](https://exam", "see the guide"],
    ["![a chart](https://exam", "a chart"],
    ["see [the guide](https://example.com)", "see [the guide](https://example.com)"],
  ])("%j shows as %j", ([text, shown]) => {
    expect(mendMarkdown(text)).toBe(shown);
  });

  test("leaves whole lines alone, closes code, and drops nothing but half an address", async () => {
    await fc.assert(
      fc.property(markdown, (text) => {
        fc.pre(!text.includes("](https:"));
        const mended = mendMarkdown(text);
        expect(mended.startsWith(text.slice(0, text.lastIndexOf("\n") + 1))).toBe(true);
        expect(fenceAtEnd(mended)).toBeUndefined();
        const kept = (it) => it.replace(/[*_`~\\\s]/g, "");
        expect(kept(mended)).toBe(kept(text));
      }),
      RUNS,
    );
  });

  test("is linear", () => eachLongRun(LONG, (text) => expect(mendMarkdown(text)).toContain("ω")));
});

describe("Discord's Markdown", () => {
  test.for([
    ["#### The `**kwargs` **rule**", "**The `**kwargs` rule**"],
    ["| `**a` | https://b |\n|-|-|\n| c | d |", "**`**a` · https://b**\n- c · d"],
  ])("keeps the stars of code in %j", ([text, shown]) => {
    expect(toDiscordMarkdown(text)).toBe(shown);
  });

  test("loses no letter, and keeps code as it is", async () => {
    await fc.assert(
      fc.property(markdown, (text) => {
        expect(letters(toDiscordMarkdown(text))).toBe(letters(text));
        const fence = "`".repeat(32);
        const shown = toDiscordMarkdown(`${fence}\n${text}\n${fence}`);
        expect(shown.replaceAll("\u200b", "")).toBe(`\`\`\`\n${text}\n\`\`\``);
        expect(shown.slice(3, -3)).not.toContain("```");
      }),
      RUNS,
    );
  });

  const described = (text) => panelPayload({ title: "T", text }).embeds[0].description ?? "";

  test("a panel's text reads as it was written", async () => {
    expect(described(" # a\n12. b\n- c 1. d-e")).toBe(" \\# a\n12\\. b\n\\- c 1. d-e");
    await fc.assert(
      fc.property(markdown, (text) => {
        expect(described(text).replace(/\\(.)/gs, "$1")).toBe(text);
      }),
      RUNS,
    );
  });

  test("a full page has room for a mention and its mark", async () => {
    const [page] = new Paginator(DISCORD).pages("a".repeat(3000), false);
    const { content } = await pageBody({ ...page, ping: { role: "9".repeat(20) } });
    expect(withMark(content, markFor("ref"))).toHaveLength(2000);
  });

  test("is linear", () =>
    eachLongRun(LONG / 2, (text) => {
      expect(toDiscordMarkdown(text)).toContain("ω");
      expect(described(text)).toContain("ω");
    }));
});

describe("the Chat SDK bridge", () => {
  test("escapes and defuses without losing a character", async () => {
    const { adapter, placeIn } = await bridgeTelegram();
    const place = await placeIn({ id: 7, type: "private" });
    const styles = [true, false].map((plain) => adapter.style(place, { plain }));
    await fc.assert(
      fc.property(markdown, fc.constantFrom("@all", "@here", "<!channel>"), (start, mention) => {
        const text = `${start} ${mention}`;
        expect(literal(text).replace(/\\(.)/gs, "$1")).toBe(text);
        for (const style of styles) {
          const shown = style.format(text, false);
          expect([shown.replaceAll("\u200b", ""), shown.endsWith(mention)]).toEqual([text, false]);
        }
      }),
      { ...RUNS, numRuns: 150 },
    );
    eachLongRun(LONG / 4, (text) => expect(styles[0].format(literal(text), false)).toContain("ω"));
  });

  test("its pages fit as the adapter renders them, and lose nothing", async () => {
    const { adapter, placeIn } = await bridgeTelegram();
    const style = { ...adapter.style(await placeIn({ id: 7, type: "private" }), { plain: false }), maxSize: 120 };
    await fc.assert(
      fc.property(markdown, (text) => {
        const pages = new Paginator(style).pages(text, false).map((page) => page.text);
        expect(letters(pages.join(""))).toBe(letters(text));
        for (const page of pages) expect(style.measure(page)).toBeLessThanOrEqual(style.maxSize);
      }),
      { ...RUNS, numRuns: 100 },
    );
  });
});

describe("the paginator", () => {
  test("keeps every character of plain text but the space at a break", async () => {
    const style = { ...styleFor({}, { plain: true }), maxSize: 30 };
    await fc.assert(
      fc.property(markdown, (text) => {
        const pages = new Paginator(style).pages(text, false).map((page) => page.text);
        expect(pages.join("").replace(/\s/g, "")).toBe(text.replace(/\s/g, ""));
        for (const page of pages) expect([page.length <= 30, page.isWellFormed()]).toEqual([true, true]);
      }),
      RUNS,
    );
  });

  test("formats each character a few times at most, whatever the text", () =>
    eachLongRun(50_000, (text) => {
      let formatted = 0;
      const format = (source, live) => {
        formatted += source.length;
        return DISCORD.format(source, live);
      };
      const pages = new Paginator({ ...DISCORD, format }).pages(text, false);
      expect(formatted).toBeLessThan(8 * text.length);
      expect(Math.max(...pages.map((page) => page.text.length))).toBeLessThanOrEqual(DISCORD.maxSize);
      expect(pages.at(-1).text).toContain("ω");
    }));
});
