import type { Job, JobOptions } from "../../config/options.ts";
import type { Call, JobRequest } from "../../store/run.ts";
import { hideJobTokens, newJobToken, withoutJobTokens } from "../../support/job-address.ts";
import { clip, wellFormed } from "../../support/text.ts";
import type { RunContext } from "../context.ts";

const DEFAULT_TIMEOUT_MS = 3_600_000;
const MAX_TIMEOUT_MS = 30 * 24 * 3_600_000;
const MAX_TITLE_CHARS = 100;

/** Stands for the job wherever a tool's result is reported, as in the agent's callbacks. */
const WAITING = "The tool has started a job, and the run waits for its result.";

/** Gives one call of a tool its job, and keeps the addresses of all jobs out of what it returns or throws. */
export class CallJob {
  readonly #call: Call;
  readonly #turn: RunContext;
  readonly #token = newJobToken();
  #making: Promise<Job> | undefined;
  #job: Job | undefined;
  #isRunning = false;
  #isReturned = false;

  constructor(call: Call, turn: RunContext) {
    this.#call = call;
    this.#turn = turn;
  }

  /** A tool's `context.job`. */
  make = async ({ timeoutMs = DEFAULT_TIMEOUT_MS, title = this.#call.displayName }: JobOptions = {}): Promise<Job> => {
    if (!this.#isRunning || this.#making) throw new Error("A tool may make one job, while its execute function runs.");
    if (typeof timeoutMs !== "number" || !(timeoutMs >= 1 && timeoutMs <= MAX_TIMEOUT_MS))
      throw new RangeError(`A job's timeoutMs must be from 1 to ${MAX_TIMEOUT_MS}, which is 30 days.`);
    const words = hideJobTokens(wellFormed(String(title))).replace(/\s+/g, " ");
    this.#making = this.#open(Math.ceil(timeoutMs), clip(words.trim() || this.#call.toolName, MAX_TITLE_CHARS));
    return this.#making;
  };

  async run(execute: () => Promise<unknown>): Promise<unknown> {
    this.#isRunning = true;
    try {
      const result = await execute();
      this.#isReturned = Boolean(this.#job) && result === this.#job;
      return this.#isReturned ? WAITING : withoutJobTokens(result);
    } catch (error) {
      throw withoutJobTokens(error);
    } finally {
      this.#isRunning = false;
    }
  }

  /** The job that the call waits for. Any other's address stops working. With `mayHaveBegun`, only the job can tell. */
  async awaited(mayHaveBegun = false): Promise<JobRequest | undefined> {
    if (!this.#making) return undefined;
    if (this.#isReturned || (mayHaveBegun && this.#job)) return this.#call.job;
    await this.#making.catch(() => {});
    this.#call.job = undefined;
    await this.#turn.jobs.close(this.#token);
    return undefined;
  }

  /** Both writes come before the tool has the address, as the result may come at once, and the process may end. */
  async #open(timeoutMs: number, title: string): Promise<Job> {
    const askedAt = Date.now();
    const job: Omit<JobRequest, "id"> = { kind: "job", status: "open", title, askedAt, expiresAt: askedAt + timeoutMs };
    const { id, url } = await this.#turn.jobs.open(this.#token, job.expiresAt);
    this.#call.job = { id, ...job };
    await this.#turn.checkpoint();
    this.#job = Object.freeze({ url });
    return this.#job;
  }
}
