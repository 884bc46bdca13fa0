/** The handlers of a turn's corrections. One that has passed its message on waits for the answer, and may post after it. */
export class JoinedHandlers {
  readonly #end = Promise.withResolvers<void>();
  readonly #running: Promise<void>[] = [];
  readonly concluded = this.#end.promise;

  add(handling: Promise<void>): void {
    this.#running.push(handling);
  }

  /** The turn has its outcome. Resolves once they have all ended. */
  async finish(): Promise<void> {
    this.#end.resolve();
    await Promise.all(this.#running);
  }
}
