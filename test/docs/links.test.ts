import { existsSync, globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import Slugger from "github-slugger";
import { fromMarkdown } from "mdast-util-from-markdown";
import { toString as textOf } from "mdast-util-to-string";
import { expect, test } from "vitest";

const PAGES = globSync(["*.md", "{docs,examples}/**/*.md"]);

const nodesOf = (node) => [node, ...(node.children ?? []).flatMap(nodesOf)];

/** A page's links and images, other than those to the web, and its anchors as GitHub makes them. */
function outline(markdown) {
  const nodes = nodesOf(fromMarkdown(markdown));
  const slugger = new Slugger();
  return {
    links: nodes.filter(({ url }) => url !== undefined && !URL.canParse(url)),
    anchors: nodes.filter(({ type }) => type === "heading").map((heading) => slugger.slug(textOf(heading))),
  };
}

function brokenLinks(texts) {
  const pages = new Map(Object.entries(texts).map(([page, markdown]) => [join(page), outline(markdown)]));
  const resolves = (page, url) => {
    const [path, anchor] = decodeURI(url).split("#");
    const target = path ? join(dirname(page), path) : page;
    return anchor ? pages.get(target)?.anchors.includes(anchor) : existsSync(target);
  };
  return [...pages].flatMap(([page, { links }]) =>
    links.filter(({ url }) => !resolves(page, url)).map(({ url, position }) => `${page}:${position.start.line} ${url}`),
  );
}

test("every link, image and anchor in the Markdown resolves", () => {
  expect(PAGES).toContain("README.md");
  expect(brokenLinks(Object.fromEntries(PAGES.map((page) => [page, readFileSync(page, "utf8")])))).toEqual([]);
});

test("a missing page, image or heading is found, in a table too", () => {
  const texts = {
    "a.md": "[good](b.md#the-stop-word) [web](https://example.com/x#y) `[code](no.md)`\n![image](no.png)\n[own](#no)",
    "b.md": "# The `stop` word\n\n| Page |\n| --- |\n| [one](no.md) [two](a.md#the-stop-word) |",
  };
  expect(brokenLinks(texts)).toEqual(["a.md:2 no.png", "a.md:3 #no", "b.md:5 no.md", "b.md:5 a.md#the-stop-word"]);
});
