import type {
  LanguageModelV4,
  LanguageModelV4CallOptions,
  LanguageModelV4Prompt,
  LanguageModelV4StreamPart,
  LanguageModelV4ToolResultOutput,
} from "@ai-sdk/provider";
import { SUGGESTED } from "../config/agents.ts";
import { outputText } from "../store/run.ts";
import { readJson } from "../support/parse.ts";
import { sleep } from "../support/time.ts";

const WORD_MS = 35;

/** One step of a model that is only acting. */
export interface Utterance {
  text?: string;
  toolCalls?: { name: string; input?: unknown }[];
}

/** Streams a step as a provider would, a word at a time. */
export function utter({ text = "", toolCalls = [] }: Utterance, partMs = 0) {
  const usage = {
    inputTokens: { total: 0, noCache: 0, cacheRead: 0, cacheWrite: 0 },
    outputTokens: { total: 0, text: 0, reasoning: 0 },
  };
  const reason = toolCalls.length ? "tool-calls" : "stop";
  const parts: LanguageModelV4StreamPart[] = [
    ...(text.match(/\S+\s*|\s+/g) ?? []).map((delta) => ({ type: "text-delta" as const, id: "text", delta })),
    ...toolCalls.map(({ name, input = {} }) => ({
      type: "tool-call" as const,
      toolCallId: crypto.randomUUID(),
      toolName: name,
      input: JSON.stringify(input),
    })),
    { type: "finish", finishReason: { unified: reason, raw: reason }, usage },
  ];
  const stream = new ReadableStream<LanguageModelV4StreamPart>({
    async pull(controller) {
      if (partMs) await sleep(partMs);
      const part = parts.shift();
      if (part) controller.enqueue(part);
      else controller.close();
    },
  });
  return { stream };
}

/** The playground's tools. Their names are their own, so that a stray word never runs one of the bot's real tools. */
export const DEMO_TOOLS = {
  lookUp: "demo_look_up",
  refund: "demo_refund",
  export: "demo_export",
  engrave: "demo_engrave",
  whisper: "demo_whisper",
};

const shippingQuestion = (order: string) => ({
  question: `How should order ${order} be shipped?`,
  choices: ["Standard", "Express", "Pick-up"],
});

const CUES: { word: string; name: string; input?(order: string): object }[] = [
  { word: "look up", name: DEMO_TOOLS.lookUp },
  { word: "refund", name: DEMO_TOOLS.refund },
  { word: "ship", name: "ask_user", input: shippingQuestion },
  { word: "export", name: DEMO_TOOLS.export },
  { word: "engrave", name: DEMO_TOOLS.engrave },
  { word: "whisper", name: DEMO_TOOLS.whisper },
  { word: "human", name: "hand_off", input: () => ({ reason: "They have asked for a person." }) },
];

/** The one way to a real tool, which nobody types by accident. */
const RUN = /\brun ([\w-]{1,64}) ?(\{.*\})/s;
const SEARCH = "search_knowledge";
const MAX_SEARCHES = 3;

function introduction(prompt: LanguageModelV4Prompt, cues: typeof CUES): string {
  const earlier = prompt.filter((message) => message.role === "assistant").length;
  const words = cues.map(({ word }) => `**${word}**`).join(", ");
  return `I am Threadline's **demo model**. I cannot think, but this reply took the same road as a real one: your message was verified and stored, and the answer is streaming back. I remember ${earlier} earlier ${earlier === 1 ? "answer" : "answers"} in this conversation.
${words && `\nI use a make-believe tool when I see one of these: ${words}. \`run NAME {…}\` calls a tool of yours.\n`}
For real answers, put a model in \`.env\`:

\`\`\`sh
MODEL=${SUGGESTED.model}
ANTHROPIC_API_KEY=your-key
\`\`\`

OpenAI, Google, any OpenAI-compatible server and Vercel's AI Gateway work too.`;
}

function report(output: LanguageModelV4ToolResultOutput): string {
  const text = outputText(output);
  if (output.type.startsWith("error")) return `That did not go through. I was told: “${text}”`;
  return text.replace(/^The person answered: (.*)$/s, "You chose: $1");
}

function quote(output: LanguageModelV4ToolResultOutput): string[] {
  const { results: [best] = [] }: { results?: Record<string, string>[] } = readJson(outputText(output)) ?? {};
  return best ? [`${best.text}\n\nSource: ${best.url ? `[${best.heading}](${best.url})` : best.heading}`] : [];
}

function callsFor(asked: string, cues: typeof CUES, offered: string[]): NonNullable<Utterance["toolCalls"]> {
  const [, named = "", input = ""] = RUN.exec(asked) ?? [];
  if (offered.includes(named)) return [{ name: named, input: readJson(input) }];
  const order = /\b\d{1,8}\b/.exec(asked)?.[0] ?? "1042";
  const cued = cues.filter(({ word }) => new RegExp(`\\b${word}\\b`, "i").test(asked));
  if (cued.length || !offered.includes(SEARCH))
    return cued.map(({ name, input }) => ({ name, input: input?.(order) ?? { order } }));
  // It cannot pick keywords, so it tries each line, and each string of an event.
  const phrases = asked.split(/[\n"]/).filter((phrase) => /\p{L} \p{L}/u.test(phrase));
  return phrases.slice(0, MAX_SEARCHES).map((phrase) => ({ name: SEARCH, input: { query: phrase.trim() } }));
}

function stepFor({ prompt, tools = [] }: LanguageModelV4CallOptions): Utterance {
  const names = tools.map(({ name }) => name);
  const offered = Object.values(DEMO_TOOLS).some((name) => names.includes(name)) ? names : [];
  const cues = CUES.filter(({ name }) => offered.includes(name));
  const last = prompt.at(-1);
  if (last?.role === "tool") {
    const results = last.content.filter((part) => part.type === "tool-result");
    const reports = results.flatMap(({ toolName, output }) => (toolName === SEARCH ? quote(output) : report(output)));
    if (!reports.length) return { text: introduction(prompt, cues) };
    const isOrder = results.some(({ toolName }) => toolName === "ask_user" || toolName.startsWith("demo_"));
    const note = `_I am the demo model${isOrder ? ", and the order is make-believe" : ""}._`;
    return { text: [...new Set(reports), note].join("\n\n") };
  }
  const parts = last?.role === "user" ? last.content : [];
  // Without the tags, whose ids would pass for an order's number.
  const asked = parts.map((part) => (part.type === "text" ? part.text.replace(/<[^<>]*>/g, " ") : "")).join(" ");
  const toolCalls = callsFor(asked, cues, offered);
  return toolCalls.length ? { toolCalls } : { text: introduction(prompt, cues) };
}

/** Stands in for a real model in development, and says so. */
export const demoModel: LanguageModelV4 = {
  specificationVersion: "v4",
  provider: "threadline",
  modelId: "demo",
  supportedUrls: {},
  doGenerate: () => Promise.reject(new Error("The demo model only streams.")),
  doStream: async (options) => utter(stepFor(options), WORD_MS),
};
