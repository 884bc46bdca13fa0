import type { Found, Page, Search, Shown } from "../contract/page.ts";
import { isSameText, opensWith } from "../support/same-text.ts";

export interface OwnershipOptions {
  /** No other turn streams in this place, and this one may. */
  streamsAlone?: boolean;
}

const isOnlyText = ({ text, card, panel, ping, progress }: Page) =>
  Boolean(text && !card && !panel && !ping && !progress?.tasks.length);

/** Others may write with the bot's token too. This decides which of the bot's messages a turn may treat as its own. */
export class Ownership {
  /** New pages whose response was lost, and which have not been found since. */
  readonly #lost: Page[] = [];
  readonly #unrecordedUntil: number | undefined;
  #mayInheritStream: boolean;
  #unproven: Found[] = [];

  /** `unrecordedUntil`: an earlier owner may have left messages that it did not record, up to this time of day. */
  constructor({ streamsAlone = false }: OwnershipOptions, unrecordedUntil: number | undefined) {
    this.#unrecordedUntil = unrecordedUntil;
    this.#mayInheritStream = streamsAlone;
  }

  /** The turn has no message but those that it knows by id. */
  get knowsAll(): boolean {
    return !this.#lost.length && this.#unrecordedUntil === undefined;
  }

  get evidence(): Pick<Search, "lost" | "unrecordedUntil"> {
    return { lost: [...this.#lost], unrecordedUntil: this.#unrecordedUntil };
  }

  noteLost(page: Page): void {
    this.#lost.push(page);
  }

  /** Returns the turn's own among what was found, in the same order. `madeIds` are those that this owner made. */
  sift(found: Found[], knownIds: string[], madeIds: Set<string>): Shown[] {
    // Had the earlier owner opened a stream before a message whose id it stored, it would have stored that id too.
    const lastStored = found.findLastIndex(({ id }) => knownIds.includes(id) && !madeIds.has(id));
    const streams = found.filter(
      ({ id, isOpenStream }, index) =>
        isOpenStream && !madeIds.has(id) && (index > lastStored || knownIds.includes(id)),
    );
    // An owner has one stream open at a time. So any beside a known one is another's, and of several none is proven.
    const inherited = this.#mayInheritStream && streams.length === 1 ? streams[0] : undefined;
    if (streams.length) this.#mayInheritStream = false;
    const own = found.filter((each) => each.unprovenText === undefined || each === inherited);
    this.#unproven = found.filter((each) => !own.includes(each) && !each.isOpenStream);
    this.#lost.splice(0, own.filter(({ id }) => !knownIds.includes(id)).length);
    return own.map(({ unprovenText: _text, isOpenStream: _isOpen, ...shown }) => shown);
  }

  /** An unproven message that says all that a finished page says. It can stand for the page with no write at all. */
  takeTwin(page: Page): Shown | undefined {
    if (!page.final || !isOnlyText(page)) return undefined;
    const twin = this.#unproven.find(({ unprovenText = "" }) => isSameText(unprovenText, page.text));
    this.#unproven = this.#unproven.filter((each) => each !== twin);
    return twin && { id: twin.id, text: page.text };
  }

  /** Whether a page that is still being written may turn out to have a twin. */
  mayGetTwin(page: Page): boolean {
    if (page.final || !isOnlyText(page)) return false;
    return this.#unproven.some(({ unprovenText = "" }) => opensWith(unprovenText, page.text));
  }
}
