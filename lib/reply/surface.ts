import type { Adapter } from "../contract/adapter.ts";
import { isLasting, PlatformError, troubleOf } from "../contract/errors.ts";
import type { Upload } from "../contract/files.ts";
import type { Log } from "../contract/host.ts";
import type { Message, Place } from "../contract/message.ts";
import type { Search, Shown, Stamp } from "../contract/page.ts";
import type { Recorder } from "../store/timeline.ts";
import { Ownership, type OwnershipOptions } from "./ownership.ts";
import type { Post, Step } from "./post.ts";

export interface SurfaceOptions extends OwnershipOptions {
  adapter: Adapter;
  question: Message;
  search: Pick<Search, "reference" | "after">;
  fence: number;
  log: Log;
  record?: Recorder;
  loadFile?(id: string): Promise<Upload | undefined>;
  /** Resolves once this owner may write, and rejects if it never may again. */
  mayWrite?(): Promise<void> | undefined;
}

/** The platform's side of one turn: its place, and the writes that change it. It never posts blind. */
export class Surface {
  place: Place;
  isOpen: boolean;
  /** The bot may have messages here that no post has recorded. */
  isInDoubt = false;
  /** Messages that were found and not yet reused. */
  spares: Shown[] = [];
  /** Messages that could not be edited. They may still exist. */
  readonly discarded: Shown[] = [];
  /** Messages that no late write of an earlier owner can change. */
  readonly settledIds = new Set<string>();
  /** Messages whose ids are stored. */
  recordedIds: string[] = [];
  readonly ownership: Ownership;
  #created = 0;
  /** Spares above a message that this owner made. A later page in one of them would be out of order. */
  #overtaken: Shown[] = [];
  readonly #options: SurfaceOptions;

  constructor(options: SurfaceOptions, openedPlace: Place | undefined, unrecordedUntil: number | undefined) {
    this.#options = options;
    this.ownership = new Ownership(options, unrecordedUntil);
    this.place = openedPlace ?? options.question.place;
    this.isOpen = Boolean(openedPlace) || !options.adapter.lifecycle?.open;
  }

  async open(): Promise<void> {
    const { adapter, question, mayWrite } = this.#options;
    await mayWrite?.();
    this.place = (await this.#recorded("open", () => adapter.lifecycle?.open?.(this.place, question))) ?? this.place;
    this.isOpen = true;
  }

  /** Asks the platform what it shows. Messages of the turn that no post has become spares. */
  async survey(posts: Post[]): Promise<void> {
    const { adapter, search, log, mayWrite } = this.#options;
    await mayWrite?.();
    const owned = new Map(posts.flatMap((post) => post.shown.map((shown) => [shown.id, shown])));
    const knownIds = [...owned.keys(), ...[...this.spares, ...this.discarded].map(({ id }) => id)];
    const find = () => adapter.find(this.place, { ...search, ...this.ownership.evidence, knownIds });
    const found = await this.#recorded("find", find).catch((error: unknown) => {
      if (!isLasting(error) || troubleOf(error).kind === "moved") throw error;
      log.error("The bot may not read this conversation, so a message whose fate is unknown may appear twice", {
        error,
      });
      return [];
    });
    const own = this.ownership.sift(found, knownIds, this.settledIds);
    for (const shown of own) {
      const known = owned.get(shown.id);
      if (known && known.text === undefined) Object.assign(known, shown);
    }
    this.spares = own.filter(({ id }) => !owned.has(id) && !this.discarded.some((each) => each.id === id));
    const lastMade = own.findLastIndex(({ id }) => owned.has(id) && this.settledIds.has(id));
    this.#overtaken = own.filter(({ fileName }, index) => index < lastMade && !fileName);
    this.isInDoubt = false;
  }

  /** A page's first words are held back while it may turn out to be there already. */
  mustWait({ post, index, page }: Step): boolean {
    return Boolean(page && !post.shown[index] && !this.spares.length && this.ownership.mayGetTwin(page));
  }

  async remove(shown: Shown): Promise<void> {
    const { adapter, log, fence, mayWrite } = this.#options;
    if (shown.fileName) return;
    await mayWrite?.();
    await this.#recorded("remove", () => adapter.remove(this.place, shown, fence)).catch((error: unknown) => {
      const { kind } = troubleOf(error);
      if (!isLasting(error) || kind === "moved") throw error;
      if (kind !== "gone") log.warn("A surplus message could not be removed", { error });
    });
  }

  async #recorded<T>(name: string, call: () => T | Promise<T>): Promise<T> {
    const end = this.#options.record?.("delivery", name);
    try {
      const result = await call();
      end?.();
      return result;
    } catch (error) {
      end?.({ error });
      throw error;
    }
  }

  /** A file that cannot be uploaded costs the file, not the reply. */
  async #upload(id: string, stamp: Stamp): Promise<Shown> {
    const { adapter, loadFile } = this.#options;
    const refused = (cause?: unknown) =>
      new PlatformError("The file cannot be uploaded", { kind: "rejected" }, { cause });
    const file = await loadFile?.(id);
    if (!file || !adapter.files?.upload) throw refused();
    return adapter.files?.upload(this.place, file, stamp).catch((error: unknown) => {
      throw troubleOf(error).kind === "forbidden" ? refused(error) : error;
    });
  }

  async write({ post, index, page, file }: Step, isFirst: boolean): Promise<void> {
    const { adapter, search, fence, mayWrite } = this.#options;
    const shown = post.shown[index];
    if (!page) {
      if (shown) await this.remove(shown);
      post.shown.splice(index, 1);
      return;
    }
    const twin = !shown && !file && this.ownership.takeTwin(page);
    if (twin) {
      post.shown[index] = twin;
      this.settledIds.add(twin.id);
      return;
    }
    const fits = (each: Shown) => Boolean(each.fileName) === Boolean(file) && !this.#overtaken.includes(each);
    const spareAt = shown ? -1 : this.spares.findIndex(fits);
    const [spare] = spareAt < 0 ? [] : this.spares.splice(spareAt, 1);
    if (spare) {
      post.shown[index] = spare;
      this.#created++;
      return;
    }
    await mayWrite?.();
    const nonce = `${search.reference}-${fence.toString(36)}-${this.#created.toString(36)}`;
    const isRecorded = shown !== undefined && this.recordedIds.includes(shown.id);
    const stamp = { reference: search.reference, nonce, fence, isFirst, isRecorded };
    try {
      const written = await (file
        ? this.#recorded("upload", () => this.#upload(file.id, stamp))
        : this.#recorded(shown ? "update" : "post", () => adapter.show(this.place, page, shown, stamp)));
      post.shown[index] = written;
      if (!shown) this.#created++;
      if (!shown && !(isFirst && adapter.lifecycle?.reservesFirst?.(this.place))) this.settledIds.add(written.id);
    } catch (error) {
      const { kind } = troubleOf(error);
      if (kind === "uncertain" && shown) shown.text = undefined;
      if (kind === "uncertain" && !shown) {
        this.isInDoubt = true;
        if (!file) this.ownership.noteLost(page);
      }
      // Later pages move up, so that the reply stays in order.
      if (kind === "gone" && shown) this.discarded.push(...post.shown.splice(index, 1));
      throw error;
    }
  }
}
