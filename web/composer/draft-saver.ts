import { request } from "../chat/api.ts";
import { isTransient } from "./transient.ts";

const PAUSE_MS = 600;
/** For someone who types or dictates without a pause. */
const MAX_DELAY_MS = 5000;
const RETRY_MS = 5000;
const TIME_LIMIT_MS = 15_000;
/** A browser refuses to keep more than 64 KiB of requests alive. */
const MAX_KEEPALIVE_BYTES = 60_000;

interface Content {
  text: string;
  fileIds: string[];
}

/** Brings the server's draft up to date, one request at a time, so that an older one cannot land last. */
export class DraftSaver {
  readonly #path: string;
  readonly #onOutcome: (isSaved: boolean) => void;
  #unsaved: Content | undefined;
  #unsavedSince = 0;
  #inFlight: AbortController | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(channelPath: string, onOutcome: (isSaved: boolean) => void) {
    this.#path = `${channelPath}/draft`;
    this.#onOutcome = onOutcome;
  }

  get isBehind(): boolean {
    return Boolean(this.#unsaved ?? this.#inFlight);
  }

  set(content: Content): void {
    if (!this.#unsaved) this.#unsavedSince = Date.now();
    this.#unsaved = content;
    this.#saveIn(Math.min(PAUSE_MS, this.#unsavedSince + MAX_DELAY_MS - Date.now()));
  }

  /** For a page that may be about to go, and so cannot wait for its last request. */
  saveAtOnce(): void {
    if (!this.#unsaved) return;
    this.#inFlight?.abort();
    this.#inFlight = undefined;
    void this.save();
  }

  async save(): Promise<void> {
    const content = this.#unsaved;
    if (!content || this.#inFlight) return;
    const own = new AbortController();
    [this.#unsaved, this.#inFlight] = [undefined, own];
    const keepalive = new Blob([JSON.stringify(content)]).size < MAX_KEEPALIVE_BYTES;
    const signal = AbortSignal.any([own.signal, AbortSignal.timeout(TIME_LIMIT_MS)]);
    const failure = await request("PUT", this.#path, content, { signal, keepalive }).then(
      () => undefined,
      (error: unknown) => ({ mayPass: signal.aborted || isTransient(error) }),
    );
    if (own.signal.aborted) return;
    this.#inFlight = undefined;
    this.#onOutcome(!failure);
    if (this.#unsaved) return this.#saveIn(0);
    if (!failure?.mayPass) return;
    this.#unsaved = content;
    this.#saveIn(RETRY_MS);
  }

  #saveIn(ms: number): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.save(), ms);
  }
}
