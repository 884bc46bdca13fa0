import { sql } from "drizzle-orm";
import type { Database } from "../../lib/store/postgres/index.ts";
import { digest } from "../../lib/support/crypto.ts";
import { tokenIn } from "../../lib/support/job-address.ts";
import type { Stage } from "./platform.ts";
import type { Seen } from "./seen.ts";
import type { startCopy } from "./stand-ins.ts";

// `fetch` refuses port 1, so a call to a job's address from anywhere but the kit reaches nobody.
const ORIGIN = "http://127.0.0.1:1";

/** What outside systems do. Each resolves when the bot has no turn running or due. */
export interface Outside {
  /** Posts an event, as if with the right secret or signature. A string is sent as it is, and anything else as JSON. */
  trigger(name: string, body?: unknown, options?: { headers?: Record<string, string> }): Promise<Seen>;
  /** Posts a job's result. Default: to the job that was made last. */
  finishJob(body?: unknown, options?: { url?: string }): Promise<Seen>;
  /** Lets a job's time run out. */
  expireJob(options?: { url?: string }): Promise<Seen>;
  /** Sends any request to the bot's routes, by its path or a job's address. During a turn it does not wait. */
  request(path: string, init?: RequestInit): Promise<Response>;
}

const posting = (body: unknown, headers: Record<string, string> = {}): RequestInit => ({
  method: "POST",
  ...(typeof body === "string"
    ? { body, headers }
    : { body: JSON.stringify(body) ?? null, headers: { "content-type": "application/json", ...headers } }),
});

async function accepted(what: string, response: Response): Promise<{ id: string }> {
  if (response.ok) return response.json();
  throw new Error(`The bot refused ${what} (${response.status}): ${await response.text()}`);
}

export async function makeJobDue(db: Database, url: string): Promise<void> {
  await db.execute(sql`
    with job as (
      update threadline.jobs set expires_at = now() where id = ${await digest(tokenIn(url))} and is_open returning *),
    expiry as (
      update threadline.messages m set not_before = now() from job
      where m.key = job.conversation_id || '/expiry/' || job.request_id returning m.lane_id)
    update threadline.lanes set wake_at = now() where id in (select lane_id from expiry)`);
}

/** Remembers each job's address, and the conversation in which it was made. */
export class JobList {
  readonly #looks = new Map<string, (() => Seen) | undefined>();

  addressOf = (token: string): string => {
    const url = `${ORIGIN}/api/jobs/${token}`;
    this.#looks.set(url, undefined);
    return url;
  };

  /** Those that were made since the last call belong to this conversation. */
  assign(look: () => Seen): void {
    for (const [url, known] of this.#looks) this.#looks.set(url, known ?? look);
  }

  find(url = [...this.#looks.keys()].at(-1)) {
    const look = this.#looks.get(url ?? "");
    if (!url || !look) throw new Error("No tool has made such a job in a conversation of this test.");
    return { url, look };
  }
}

export function createOutside(
  copy: Awaited<ReturnType<typeof startCopy>>,
  stages: Record<"slack" | "discord", Stage>,
  jobs: JobList,
  untilDone: () => Promise<void>,
): Outside {
  const events = new Map<string, () => Seen>();

  async function request(path: string, init?: RequestInit): Promise<Response> {
    // A tool or a model's step that sends it would wait for its own turn.
    const isMidTurn = copy.bot.turns.countRunning() > 0;
    const response = await copy.app.fetch(new Request(new URL(path, ORIGIN), init));
    if (!isMidTurn) await untilDone();
    return response;
  }

  function lookWith(look: () => Seen): Seen {
    jobs.assign(look);
    return look();
  }

  return {
    request,
    async trigger(name, body, { headers } = {}) {
      const platform = copy.platformOf(copy.bot.settings.triggers.get(name)?.adapter ?? "");
      if (!platform) throw new Error(`The configuration has no trigger "${name}" for Slack or Discord.`);
      const stage = stages[platform];
      const { fake } = stage.people;
      const before = new Set(fake.messages().map(({ id }) => id));
      const { id } = await accepted("the event", await copy.fire(name, new Request(ORIGIN, posting(body, headers))));
      await untilDone();
      const post = fake.messages().find((each) => each.fromBot && !before.has(each.id));
      if (post && !events.has(id)) {
        stage.enter(post);
        events.set(id, stage.bookmark());
      }
      const look = events.get(id);
      if (!look) throw new Error("The event has no new post. It is a repeat, or the platform refused it: see logs.");
      return lookWith(look);
    },
    async finishJob(body, options = {}) {
      const { url, look } = jobs.find(options.url);
      await accepted("the result", await request(url, posting(body)));
      await untilDone();
      return lookWith(look);
    },
    async expireJob(options = {}) {
      const { url, look } = jobs.find(options.url);
      await makeJobDue(copy.bot.db, url);
      await copy.host.wakeIn(0);
      await untilDone();
      return lookWith(look);
    },
  };
}
