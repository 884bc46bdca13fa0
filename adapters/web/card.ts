// A Chat SDK card as the page shows it: Markdown, with its buttons and selects below.
import type { ActionsElement, CardChild, CardElement, ChartElement } from "chat";
import type { Control } from "../../web/protocol.ts";
import { literal } from "../../web/server/markdown.ts";

const link = (label: string, url: string) => `[${literal(label)}](<${url.replace(/[<>\\\s]/g, encodeURIComponent)}>)`;
const row = (cells: string[]) => `| ${cells.join(" | ")} |`;

function table(headers: string[], rows: string[][]): string {
  // Markdown drops the cells that have no heading.
  const width = rows.reduce((most, { length }) => Math.max(most, length), headers.length);
  const head = Array.from({ length: width }, (_, column) => literal(headers[column] ?? ""));
  return [head, head.map(() => "---"), ...rows.map((cells) => cells.map(literal))].map(row).join("\n");
}

function figures({ chart }: ChartElement): string {
  if (chart.type === "pie") {
    const rows = chart.segments.map(({ label, value }) => [label, String(value)]);
    return table([], rows);
  }
  const rows = chart.categories.map((category) => [
    category,
    ...chart.series.map(({ data }) => String(data.find(({ label }) => label === category)?.value ?? "")),
  ]);
  return table([chart.xLabel ?? "", ...chart.series.map(({ name }) => name)], rows);
}

function blocksOf(child: CardChild): (string | undefined)[] {
  switch (child.type) {
    case "text":
      return [child.content];
    case "link":
      return [link(child.label, child.url)];
    case "image":
      return [`!${link(child.alt ?? "", child.url)}`];
    case "divider":
      return ["---"];
    case "fields":
      return [child.children.map(({ label, value }) => `- **${literal(label).trim()}**: ${value}`).join("\n")];
    case "table":
      return [child.caption && literal(child.caption), table(child.headers, child.rows)];
    case "chart":
      return [literal(child.title), figures(child)];
    case "section":
      return child.children.flatMap(blocksOf);
    case "actions":
      return child.children.map((each) => (each.type === "link-button" ? link(each.label, each.url) : undefined));
  }
}

function controlOf(element: ActionsElement["children"][number]): Control[] {
  if (element.type === "link-button") return [];
  const { id: actionId, label } = element;
  if (element.type === "button") {
    const { value, style, disabled: isDisabled } = element;
    return [{ actionId, label, value, isDisabled, tone: style === "default" ? undefined : style }];
  }
  return [{ actionId, label, options: element.options.map(({ label, value }) => ({ label, value })) }];
}

const controlsIn = (child: CardChild): Control[] =>
  child.type === "section"
    ? child.children.flatMap(controlsIn)
    : child.type === "actions"
      ? child.children.flatMap(controlOf)
      : [];

export function showCard({ title, subtitle, imageUrl, children }: CardElement): { text: string; controls: Control[] } {
  const blocks = [
    title && `**${literal(title).trim()}**`,
    subtitle && literal(subtitle),
    imageUrl && `!${link("", imageUrl)}`,
    ...children.flatMap(blocksOf),
  ];
  return { text: blocks.filter(Boolean).join("\n\n"), controls: children.flatMap(controlsIn) };
}
