import type { ReplyPart, SourcePart } from "../../../lib/contract/reply.ts";
import { closeFence } from "../../../lib/support/fences.ts";
import { joinLines, safeFileName } from "../../../lib/support/text.ts";
import { flatParts, pageOf, sourceName, sourcesIn, stepsIn } from "../../parts.ts";
import { type Entry, exportQuery } from "../../protocol.ts";
import { readChannel } from "../channel.ts";
import type { StoredView } from "../context.ts";
import { fileResponse } from "../files.ts";
import { streamOf } from "../http.ts";
import { literal } from "../markdown.ts";
import { whileAllowed } from "../recheck.ts";
import { CHANNEL, type InChannel, route } from "../route.ts";

const BATCH = 500;

/** What people were asked, and what they decided. */
function requestsIn(part: ReplyPart): string[] {
  if (part.type === "ask_user_question") return [`${part.question} Answer: ${part.answer ?? `none (${part.status})`}`];
  if (part.type === "job") return [`Job ${part.title}: ${part.status}`];
  if (part.type !== "confirmation") return [];
  return [`Approval of ${part.displayName}: ${part.status}${part.decidedByName ? ` by ${part.decidedByName}` : ""}`];
}

function sourceLine(source: SourcePart): string {
  const name = literal(sourceName(source));
  const address = pageOf(source)?.href.replace(/[\\<>]|&(?=#?\w+;)/g, "\\$&");
  return `- ${source.isCited ? "Cited source" : "Source"}: ${address ? `[${name}](<${address}>)` : name}`;
}

function asMarkdown({ site: { bot } }: InChannel, entry: Entry): string {
  const agent = entry.kind === "reply" ? bot.agents.get(entry.agent)?.name : undefined;
  const author = entry.kind === "message" ? entry.author.name : (agent ?? bot.userName);
  const files = entry.kind === "message" ? entry.files : entry.kind === "reply" ? entry.artifacts : [];
  const parts = entry.kind === "reply" ? entry.parts : [];
  const steps = stepsIn(parts);
  const blocks = [
    `### ${literal(author)} · ${new Date(entry.at).toISOString().slice(0, 16).replace("T", " ")} UTC`,
    ...steps.map((step) =>
      step.type === "text" ? closeFence(step.text) : `> ${literal(step.displayName)}: ${step.status}`,
    ),
    ...flatParts(parts)
      .flatMap(requestsIn)
      .map((line) => `> ${literal(line)}`),
    entry.kind === "notice" && entry.isPlain ? literal(entry.text) : closeFence(entry.text),
    joinLines([...files.map(({ name }) => `- File: ${literal(name)}`), ...sourcesIn(parts).map(sourceLine)]),
  ];
  return `${blocks.filter(Boolean).join("\n\n")}\n\n`;
}

const FORMATS = {
  markdown: {
    file: "md",
    type: "text/markdown; charset=utf-8",
    head: ({ channel, todos }: StoredView) =>
      `# ${literal(channel.name)}\n\n${todos.map(({ text, done }) => `- [${done ? "x" : " "}] ${literal(text)}\n`).join("")}\n`,
    entry: asMarkdown,
    between: "",
    tail: "",
  },
  json: {
    file: "json",
    type: "application/json",
    head: ({ channel, todos }: StoredView) => `${JSON.stringify({ channel, todos }).slice(0, -1)},"entries":[\n`,
    entry: (_call: InChannel, entry: Entry) => JSON.stringify(entry),
    between: ",\n",
    tail: "\n]}\n",
  },
};

export const exportRoute = route(
  {
    method: "GET",
    path: `${CHANNEL}/export`,
    summary: "The whole channel, as Markdown or JSON",
    query: exportQuery,
    gives: "application/octet-stream",
  },
  async (call, { query }) => {
    const { file, type, head, entry, between, tail } = FORMATS[query.format];
    let view = await readChannel(call, { after: 0, limit: BATCH });
    const body = streamOf(call.site.host, async function* (signal) {
      for (let lead = head(view); ; ) {
        const entries = view.entries as Entry[];
        yield lead + entries.map((each) => entry(call, each)).join(between);
        if (!view.hasMore) return yield tail;
        // A download that fails is better than one that looks whole.
        signal.throwIfAborted();
        view = await readChannel(call, { after: entries.at(-1)?.position, limit: BATCH });
        lead = view.entries.length ? between : "";
      }
    });
    return fileResponse(
      whileAllowed(call, body),
      { name: `${safeFileName(view.channel.name)}.${file}`, mimeType: type },
      type,
    );
  },
);
