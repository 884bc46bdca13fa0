import { type ChartData, type OfficeContentNode as Node, parseOffice } from "officeparser/slim";
import { noText } from "../refusals.ts";
import type { Jobs } from "./contract.ts";

const MAX_COLUMNS = 200;
const LEAVES_OUT = /LIMIT_EXCEEDED|NOT_READ/;

/** What the library's many kinds of node have that matters here. */
interface Metadata {
  level?: number;
  listType?: string;
  indentation?: number;
  itemIndex?: number;
  col?: number;
  slideNumber?: number;
  hidden?: boolean;
  noteType?: string;
  author?: string;
  altText?: string;
  link?: string;
  linkType?: string;
  attachmentName?: string;
  chartData?: ChartData;
}

const about = (node: Node) => (node.metadata ?? {}) as Metadata;
const rowOf = (cells: string[]) => `| ${Array.from(cells, (cell = "") => cell.replaceAll("|", "\\|")).join(" | ")} |\n`;

function tableOf(rows: string[][]): string {
  const width = rows.reduce((most, { length }) => Math.max(most, length), 0);
  const [head = "", ...body] = rows.map((cells) => rowOf(Object.assign(Array(width), cells)));
  return `\n${head}${rowOf(Array(width).fill("---"))}${body.join("")}\n`;
}

/** The library's own Markdown leaves out charts and slide numbers, and escapes the words that a search would look for. */
class Writer {
  charts = 0;
  readonly #chartData: Map<string, ChartData | undefined>;

  constructor(chartData: Map<string, ChartData | undefined>) {
    this.#chartData = chartData;
  }

  all(nodes: Node[] = []): string {
    return nodes.map((node) => this.#node(node)).join("");
  }

  #node(node: Node): string {
    const text = this.#own(node);
    const asides = this.all([...(node.notes ?? []), ...(node.comments ?? [])]);
    if (!asides) return text;
    return text.endsWith("\n") ? `${text.trimEnd()}${node.type === "slide" ? "\n" : ""}${asides}\n\n` : text + asides;
  }

  #inside = (node: Node): string => (node.children?.length ? this.all(node.children) : (node.text ?? ""));
  #inLine = (node: Node): string => this.#inside(node).trim().replace(/\n+/g, "<br>");

  #own(node: Node): string {
    const { level = 1, listType, indentation = 0, itemIndex = 0, slideNumber, hidden, ...more } = about(node);
    switch (node.type) {
      case "text":
        return this.#text(node);
      case "break":
        return "\n";
      case "heading":
        return `\n${"#".repeat(Math.min(level, 6))} ${this.#inLine(node)}\n\n`;
      case "list":
        return `${"  ".repeat(Math.min(indentation, 9))}${listType === "ordered" ? `${itemIndex + 1}.` : "-"} ${this.#inLine(node)}\n`;
      case "table":
        return tableOf((node.children ?? []).map((row) => this.#cells(row)));
      case "slide":
        return `\n--- Slide ${slideNumber}${hidden ? " (hidden)" : ""} ---\n${this.all(node.children)}\n`;
      case "note":
        return ` [${more.noteType ?? "speaker notes"}: ${this.#inLine(node)}]`;
      case "comment":
        return ` [comment${more.author ? ` by ${more.author}` : ""}: ${this.#inLine(node)}]`;
      case "image":
        return `[picture${more.altText ? `: ${more.altText}` : ""}]\n`;
      case "chart":
        return this.#chart(more.chartData ?? this.#chartData.get(more.attachmentName ?? ""));
      case "code":
        return this.#inside(node);
      default:
        return `${this.#inside(node)}\n\n`;
    }
  }

  #text(node: Node): string {
    const { text = "", formatting } = node;
    const { link, linkType } = about(node);
    const raised = formatting?.superscript && text.trim() ? `^${text}` : text;
    const marked = formatting?.strikethrough && text.trim() ? `~~${raised}~~` : raised;
    return link && linkType !== "internal" && link !== text ? `[${marked}](${link})` : marked;
  }

  /** A merged cell stands in its first column, so that the others stay under their headings. */
  #cells(row: Node): string[] {
    const cells: string[] = [];
    for (const cell of row.children ?? []) {
      const column = Math.max(cells.length, Math.min(about(cell).col ?? 0, MAX_COLUMNS));
      cells[column] = this.#node(cell).trim().replace(/\n+/g, "<br>");
    }
    return cells;
  }

  #chart(data: ChartData | undefined): string {
    if (!data) return "[chart]\n";
    this.charts++;
    const series = data.dataSets.map(({ name = "", values }) => [name, ...values]);
    return `[chart${data.title ? `: ${data.title}` : ""}]${tableOf([["", ...data.labels], ...series])}`;
  }
}

export const document: Jobs["document"] = async ({ bytes, type }) => {
  let isWhole = true;
  const { content, attachments, auxiliary } = await parseOffice(bytes, {
    fileType: type,
    // Charts come as attachments.
    extractAttachments: type !== "rtf",
    ignoreSlideMasters: true,
    decompressionLimits: { maxTableCells: 100_000, maxRepeatedContent: 1_000_000 },
    onWarning({ code }) {
      isWhole &&= !LEAVES_OUT.test(code);
    },
  });
  const writer = new Writer(new Map(attachments.map(({ name, chartData }) => [name, chartData])));
  const margin = (what: string, nodes: Node[] | undefined) => {
    const lines = new Set((nodes ?? []).map((node) => writer.all([node]).trim()).filter(Boolean));
    return lines.size ? `\n[${what}: ${[...lines].join(" / ")}]\n\n` : "";
  };
  const whole = margin("header", auxiliary?.headers) + writer.all(content) + margin("footer", auxiliary?.footers);
  const text = whole.replace(/\n{3,}/g, "\n\n").trim();
  if (!text) throw noText();
  return { text, charts: writer.charts, isWhole };
};
