import type { Context } from "hono";
import { HTTPException } from "hono/http-exception";
import { oneRequest } from "../../operate/data/allowance.ts";
import { erase } from "../../operate/data/erase.ts";
import { COLUMNS, recordsOf } from "../../operate/data/export.ts";
import { partsOf } from "../../operate/data/person.ts";
import { prune } from "../../operate/data/prune.ts";
import { personalDataStore } from "../../store/personal-data.ts";
import type { ExportRecord } from "../../store/records.ts";
import { download } from "./download.ts";
import type { AdminApp, AdminEnv } from "./route.ts";

const SUBJECTS = {
  person: { pattern: /^[\w-]{1,40}:[^\p{Cc}]{1,300}$/u, form: "adapter:userId, such as slack:U012345" },
  workspace: { pattern: /^[\w-]{1,40}:[^\p{Cc}/]{1,300}$/u, form: "adapter:workspaceId, such as slack:T012345" },
};

/** An @name, a #name, a mention's markup, or a stray space. */
const TYPED_NAME = /^[^:]+:([#@<][^:]*$|\s)|\s$/;

async function subjectOf(c: Context<AdminEnv>, kind: keyof typeof SUBJECTS): Promise<string> {
  const bot = c.env.bot;
  const subject = c.req.param(kind) ?? "";
  const { pattern, form } = SUBJECTS[kind];
  if (!pattern.test(subject) || TYPED_NAME.test(subject))
    throw new HTTPException(400, { message: `Name the ${kind} as ${form}. A name will not do.` });
  // A misspelt adapter must not pass for someone of whom nothing is stored.
  const { adapter } = partsOf(subject);
  if (bot.platforms.has(adapter) || (await personalDataStore(bot.db, bot.id).knowsAdapter(adapter))) return subject;
  const known = [...bot.platforms.keys()].join(", ");
  throw new HTTPException(400, { message: `There is no adapter called "${adapter}". There are: ${known}.` });
}

async function* asRows(batches: AsyncIterable<ExportRecord[]>) {
  for await (const records of batches) yield records.map((record) => COLUMNS.map((column) => record[column]));
}

async function* asJson(person: string, batches: AsyncIterable<ExportRecord[]>) {
  yield `{"person":${JSON.stringify(person)},"exportedAt":"${new Date().toISOString()}","records":[`;
  let count = 0;
  for await (const records of batches) {
    yield records.map((record) => `${count++ ? "," : ""}\n${JSON.stringify(record)}`).join("");
  }
  yield "\n]}\n";
}

export function dataRoutes(app: AdminApp): void {
  app.get("/people/:person/export", async (c) => {
    const { format = "json" } = c.req.query();
    if (format !== "json" && format !== "csv") throw new HTTPException(400, { message: "format must be json or csv." });
    const person = await subjectOf(c, "person");
    const batches = recordsOf(c.env.bot, person, format === "json");
    if (format === "json") return download(`${person}.json`, "application/json", asJson(person, batches));
    return (await import("./csv.ts")).csvResponse(`${person}.csv`, [...COLUMNS], asRows(batches));
  });

  for (const [kind, path] of [
    ["person", "/people/:person"],
    ["workspace", "/workspaces/:workspace/data"],
  ] as const) {
    app.delete(path, async (c) => {
      const { bot, host } = c.env;
      const progress = await erase(bot, { kind, subject: await subjectOf(c, kind) });
      // It may have withdrawn a request, whose card is then to be taken down.
      if (progress.done) await host.wakeIn(0);
      return c.json(progress);
    });
  }

  app.post("/prune", async (c) => c.json(await prune(c.env.bot, oneRequest())));
}
