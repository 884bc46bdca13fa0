import { decode, Parser } from "saxen";
import { damaged, tooComplex } from "../refusals.ts";
import { breathe } from "../text.ts";
import type { Archive } from "./archive.ts";

const MAX_DEPTH = 200;
/** The parser holds a tag or a text until it ends. A cell has at most 32,767 characters. */
const MAX_TOKEN_CHARS = 4_000_000;
const BREATHE_AFTER_CHARS = 500_000;

/** Hears XML as it is written: names with their prefixes, and entities as they are. */
export interface RawListener {
  open(name: string, attributes: () => Record<string, string>): void;
  close(name: string): void;
  text(text: string): void;
}

/** Parses a part, and pauses after each chunk for the caller to pass on what the listener has gathered. */
export async function* parse(archive: Archive, path: string, listener: RawListener): AsyncGenerator<void> {
  let [depth, sinceTag, sinceBreath] = [0, 0, 0];
  const parser = new Parser()
    .on("openTag", (name, attributes) => {
      if (++depth > MAX_DEPTH) throw tooComplex();
      sinceTag = 0;
      listener.open(name, attributes);
    })
    .on("closeTag", (name) => {
      depth--;
      listener.close(name);
    })
    .on("text", listener.text)
    .on("cdata", (text) => listener.text(text.replaceAll("&", "&amp;").replaceAll("<", "&lt;")))
    .on("error", () => {
      throw damaged();
    });
  for await (const chunk of archive.text(path)) {
    sinceTag += chunk.length;
    sinceBreath += chunk.length;
    if (sinceTag > MAX_TOKEN_CHARS) throw tooComplex();
    parser.write(chunk);
    yield;
    if (sinceBreath < BREATHE_AFTER_CHARS) continue;
    sinceBreath = 0;
    await breathe(archive.signal);
  }
  parser.end();
  archive.signal.throwIfAborted();
}

export type Attribute = (name: string) => string | undefined;

/** Hears names without their prefixes. `inside` holds the open elements, the innermost last. */
export interface Listener {
  open?(name: string, attribute: Attribute, inside: string[]): void;
  close?(name: string, inside: string[]): void;
  text?(text: string, inside: string[]): void;
}

const local = (name: string) => name.slice(name.indexOf(":") + 1);

export function walk(archive: Archive, path: string, listener: Listener): AsyncGenerator<void> {
  const inside: string[] = [];
  let current: () => Record<string, string>;
  const attribute: Attribute = (name) => {
    const all = current();
    if (all[name] !== undefined) return decode(all[name]);
    for (const key in all) if (local(key) === name) return decode(all[key] as string);
    return undefined;
  };
  return parse(archive, path, {
    open(name, attributes) {
      current = attributes;
      listener.open?.(local(name), attribute, inside);
      inside.push(local(name));
    },
    close() {
      const name = inside.pop() as string;
      listener.close?.(name, inside);
    },
    text: (text) => listener.text?.(decode(text), inside),
  });
}

export async function walkAll(archive: Archive, path: string, listener: Listener): Promise<void> {
  for await (const _ of walk(archive, path, listener));
}
