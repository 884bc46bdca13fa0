import type { Adapter } from "../../../lib/contract/adapter.ts";
import type { Address } from "../../../lib/contract/directory.ts";
import { rateLimitWaitMs, troubleOf } from "../../../lib/contract/errors.ts";
import type { Upload } from "../../../lib/contract/files.ts";
import { type Message, withoutText } from "../../../lib/contract/message.ts";
import type { Page, Search, Shown, Stamp } from "../../../lib/contract/page.ts";
import { retrying, sleep } from "../../../lib/support/time.ts";

const MAX_RATE_LIMIT_WAIT_MS = 30_000;
const MAX_RATE_LIMITS = 5;
/** A stream takes a few calls to catch up, close and be overwritten. */
const MAX_STEPS = 5;
/** Slack lists a file's message a moment after the upload. */
const LOOKS = 5;
const LOOK_AGAIN_MS = 1000;
const CLOCKS_DIFFER_MS = 60_000;

/** The platform did something other than what the bot relies on. The message says what. */
export class Difference extends Error {}

export function expect(holds: unknown, otherwise: string): asserts holds {
  if (!holds) throw new Difference(otherwise);
}

export const patiently = <T>(call: () => Promise<T>): Promise<T> =>
  retrying(call, (error, failures) => {
    const waitMs = rateLimitWaitMs(error);
    return waitMs !== undefined && waitMs <= MAX_RATE_LIMIT_WAIT_MS && failures <= MAX_RATE_LIMITS ? waitMs : undefined;
  });

/** Nothing, if it has not come after a few seconds. */
export async function eventually<T>(look: () => Promise<T | undefined>): Promise<T | undefined> {
  for (let looks = 1; ; looks++) {
    const found = await look();
    if (found || looks === LOOKS) return found;
    await sleep(LOOK_AGAIN_MS);
  }
}

/** Writes and reads in one channel or thread as a turn does, with no fallback, and remembers what it has written. */
export class Probe {
  readonly adapter: Adapter;
  /** Stands for the message that a turn would be answering. */
  readonly question: Message;
  readonly #written = new Map<string, Shown>();
  readonly #reference = crypto.randomUUID().slice(-12);
  #writes = 0;

  constructor(adapter: Adapter, address: Address) {
    const since = Date.now() - CLOCKS_DIFFER_MS;
    const position = adapter.history?.positionAt?.(since) ?? String(since);
    this.adapter = adapter;
    this.question = { ...withoutText(position, position, since, { userId: "" }), ...address, kind: "mention" };
  }

  get place() {
    return this.question.place;
  }

  #stamp(): Stamp {
    return { reference: this.#reference, nonce: `${this.#reference}-${this.#writes++}`, fence: 0, isFirst: false };
  }

  #note(shown: Shown): Shown {
    this.#written.set(shown.id, shown);
    return shown;
  }

  async show(given: Partial<Page> & { text: string }, before?: Shown): Promise<Shown> {
    const page = { plain: false, final: true, ...given };
    const stamp = this.#stamp();
    let shown = before;
    for (let steps = 0; steps < MAX_STEPS; steps++) {
      shown = this.#note(await patiently(() => this.adapter.show(this.place, page, shown, stamp)));
      if (shown.text === page.text && !(page.final && shown.streaming)) return shown;
    }
    throw new Difference("The platform took the message, but keeps showing something else.");
  }

  async upload(file: Upload): Promise<Shown> {
    const { files } = this.adapter;
    const stamp = this.#stamp();
    const shown = await patiently(async () => files?.upload?.(this.place, file, stamp));
    expect(shown, "The adapter cannot upload.");
    return this.#note(shown);
  }

  /** As after a lost response: with no id to go by. */
  async find(search: Pick<Search, "lost"> = {}): Promise<Shown[]> {
    const whole = { ...search, reference: this.#reference, after: this.question.position };
    return patiently(() => this.adapter.find(this.place, whole));
  }

  /** The messages here, as the agent's tool reads them. */
  async read() {
    const { history } = this.adapter;
    const target = await patiently(async () => history?.locate?.(this.question, "thread"));
    const page = target && (await patiently(async () => history?.read?.(this.question, target, undefined)));
    expect(page, "The bot cannot read there.");
    return page.messages;
  }

  async readBack({ id }: Shown) {
    const message = await eventually(async () => (await this.read()).find((each) => each.id === id));
    expect(message, "A message that was written is not listed.");
    return message;
  }

  /** A failure leaves only its own message behind. */
  async removeAll(): Promise<void> {
    // A write whose response was lost may be there all the same.
    for (const shown of await this.find().catch(() => [])) if (!this.#written.has(shown.id)) this.#note(shown);
    const failures: unknown[] = [];
    for (const shown of this.#written.values())
      await patiently(() => this.adapter.remove(this.place, shown, 0)).catch((error: unknown) => {
        if (troubleOf(error).kind !== "gone") failures.push(error);
      });
    if (failures.length) throw failures[0];
    const isClean = async () => !(await this.read()).some(({ id }) => this.#written.has(id));
    expect(await eventually(isClean), "A deleted message is still listed.");
  }
}
