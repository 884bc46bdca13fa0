/** The streams that handlers and tools post. Nobody need await one, so the turn does. */
export class PostedStreams {
  readonly #all: Promise<void>[] = [];
  #isLastPost = false;

  get count(): number {
    return this.#all.length;
  }

  /** Hears each post. One that is a stream comes with the work of showing it. */
  note(showing: Promise<void> | undefined): void {
    this.#isLastPost = Boolean(showing);
    if (showing) this.#all.push(showing);
  }

  /** Returns the failure of a stream that nothing was posted after. */
  async settled(): Promise<PromiseRejectedResult | undefined> {
    let results: PromiseSettledResult<void>[] = [];
    while (results.length < this.#all.length) results = await Promise.allSettled(this.#all);
    const last = results.at(-1);
    return last?.status === "rejected" && this.#isLastPost ? last : undefined;
  }
}
