import { readFileSync } from "node:fs";
import { registerHooks } from "node:module";

const ROOT = new URL("../../", import.meta.url).href;
const OWN_SOURCE = /^(lib|adapters|testing|web)\/.*\.ts$/;
const DYNAMIC_IMPORT = /(?<!typeof )\bimport\("[^"]+"\)/g;

type Rewrite = [file: string, text: string, replacement: string];

/** Each takes one safeguard out of the product, to show that the simulation notices. */
export const REMOVALS: Record<string, { rewrites?: Rewrite[]; sql?: string }> = {
  fence: {
    rewrites: [
      ["lib/store/sql/finish.ts", ` and fence = \${input.fence}::int returning`, " returning"],
      ["lib/store/sql/finish.ts", `if lane.fence <> \${input.fence}::int then`, "if lane.turn_id is null then"],
    ],
  },
  "unique-key": {
    sql: "alter table threadline.messages drop constraint messages_pkey cascade; create index on threadline.messages (key)",
  },
  "lost-post-check": {
    rewrites: [["lib/reply/surface.ts", "const find = () => adapter.find(", "const find = () => (async () => [])("]],
  },
  "own-message-check": {
    rewrites: [["lib/reply/ownership.ts", "each.unprovenText === undefined ||", "true ||"]],
  },
  "started-tool-record": {
    rewrites: [
      ["lib/agent/corrections.ts", "call.started = true;", ""],
      [
        "lib/agent/corrections.ts",
        "call.started = !this.holds(call);\n    return call.started;",
        "return !this.holds(call);",
      ],
    ],
  },
  "correction-check": { rewrites: [["lib/agent/corrections.ts", "this.#held.add(call);", ";"]] },
  "spent-address-check": { rewrites: [["lib/store/sql/jobs.ts", "and is_open and", "and"]] },
  "event-key": { rewrites: [["lib/schedules/triggers.ts", "key ?? crypto", "crypto"]] },
  forgetting: { rewrites: [["lib/store/sql/forget/copies.ts", "if since is null then", "if true then"]] },
  "early-changes": { rewrites: [["lib/store/sql/accept.ts", "perform note_change(input);", ""]] },
  // Every question then ends in a reason, which keeps the promise and helps nobody.
  model: {
    rewrites: [["lib/agent/step/step.ts", "let request: ModelRequest;", 'let request; throw new Error("No model");']],
  },
};

/** A module's variable would carry one run into the next. */
const ISOLATION: Rewrite[] = [
  ["testing/discord/snowflake.ts", "let sequence =", "void"],
  ["testing/discord/snowflake.ts", "(sequence + 1)", "((sequence ?? 0) + 1)"],
  ["testing/discord/snowflake.ts", "sequence", "simulation.ofRun().sequence"],
  ["lib/store/call.ts", "await schema()", "await (simulation.ofRun().schema ??= functionSchema())"],
];

function rewritten(file: string, rewrites: Rewrite[]): string {
  let source = readFileSync(new URL(file, ROOT), "utf8");
  for (const [, text, replacement] of rewrites.filter(([name]) => name === file)) {
    if (!source.includes(text)) throw new Error(`${file} no longer has "${text}". Update test/simulation/rewrites.ts.`);
    source = source.replaceAll(text, replacement);
  }
  return source;
}

/** Changes the sources as they are loaded, so the product needs no switch for any of this. */
export function rewriteSources(without?: string): void {
  const rewrites = [...ISOLATION, ...(REMOVALS[without]?.rewrites ?? [])];
  const sources = new Map(rewrites.map(([file]) => [file, rewritten(file, rewrites)]));
  registerHooks({
    load(url, context, next) {
      const loaded = next(url, context);
      const file = url.slice(ROOT.length);
      if (!url.startsWith(ROOT) || !OWN_SOURCE.test(file)) return loaded;
      const source = sources.get(file) ?? String(loaded.source);
      return { ...loaded, source: source.replace(DYNAMIC_IMPORT, "simulation.load(() => $&)") };
    },
  });
}
