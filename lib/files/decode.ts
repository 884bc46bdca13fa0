import type iconv from "iconv-lite";
import type { Body } from "./body.ts";
import { TEXT_BYTES } from "./limits.ts";

/** Those that both libraries know and that people's programs still write. */
const ENCODINGS = [
  ...["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"],
  ...["cp874", "cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp1258"],
  ...["cp932", "cp949", "gb18030", "big5hkscs", "euc-jp", "koi8-r", "cp850", "cp866", "mac-roman"],
];

type Decoder = ReturnType<typeof iconv.getDecoder>;

/** ASCII is the same in every code page, so it says nothing about a file's. Nothing is returned for it. */
async function decoderFor(block: Uint8Array): Promise<{ encoding: string; open(): Decoder } | undefined> {
  if (!/\P{ASCII}|\0/u.test(new TextDecoder("utf-8", { ignoreBOM: true }).decode(block))) return undefined;
  const [{ detect }, { default: codecs }] = await Promise.all([import("jschardet"), import("iconv-lite")]);
  const encoding = detect(block, { detectEncodings: ENCODINGS }).encoding ?? "utf-8";
  return { encoding, open: () => codecs.getDecoder(encoding) };
}

/** Binary data is full of control characters. Text may have a stray few, and a terminal's colours. */
const isBinary = (text: string) =>
  // biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is counted
  text.length - text.replace(/[\0-\x06\x0e-\x19\x1c-\x1f]/g, "").length > 2 + text.length / 50;

/** A file's bytes as text, a block at a time. */
export class DecodedText {
  readonly #body: Body;
  #found: Awaited<ReturnType<typeof decoderFor>>;

  private constructor(body: Body) {
    this.#body = body;
  }

  /** Nothing, for binary data. The body is then as it was. */
  static async of(body: Body): Promise<DecodedText | undefined> {
    const text = new DecodedText(body);
    const start = await body.peek(TEXT_BYTES);
    text.#found = await decoderFor(start);
    return isBinary(text.#found?.open().write(start) ?? new TextDecoder().decode(start)) ? undefined : text;
  }

  /** The code page, where the file does not say which it is. */
  get guess(): string | undefined {
    return /^utf/i.test(this.#found?.encoding ?? "utf") ? undefined : this.#found?.encoding;
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<string> {
    let decoder: Decoder | undefined;
    for (let block = await this.#body.take(TEXT_BYTES); block.length; block = await this.#body.take(TEXT_BYTES)) {
      this.#found ??= await decoderFor(block);
      decoder ??= this.#found?.open();
      yield decoder?.write(block) ?? new TextDecoder().decode(block);
    }
    yield decoder?.end() ?? "";
  }
}
