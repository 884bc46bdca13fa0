import { open, rm } from "node:fs/promises";
import { command } from "../command.ts";
import { CommandError, rootCause } from "../failure.ts";
import { withApi } from "../operator/client.ts";
import { OPERATOR_ARGS } from "../operator/connect.ts";
import { CHECK_THE_ID, PERSON_ARG, personPath } from "../operator/person.ts";
import { note, print, printRaw, withProgress } from "../terminal.ts";

/** Each record begins a line. These are the line breaks of an export that has none. */
const BREAKS_WHEN_EMPTY = { json: 2, csv: 1 };

/** Returns the number of bytes. */
async function copy(
  response: Response,
  format: "json" | "csv",
  write: (chunk: Uint8Array) => Promise<unknown>,
): Promise<number> {
  let bytes = 0;
  let breaks = 0;
  async function copyAll(): Promise<void> {
    for await (const chunk of response.body ?? []) {
      await write(chunk);
      bytes += chunk.length;
      if (breaks <= BREAKS_WHEN_EMPTY[format]) breaks += chunk.filter((byte) => byte === 0x0a).length;
    }
  }
  await withProgress(() => `Exporting, ${bytes.toLocaleString("en")} bytes so far`, copyAll()).catch((error) => {
    throw new CommandError(`The export broke off: ${rootCause(error)}`);
  });
  if (breaks <= BREAKS_WHEN_EMPTY[format]) note(`Nothing is stored under that id. ${CHECK_THE_ID}`);
  return bytes;
}

/** The file is its owner's alone, and is either whole or not there. */
async function save(path: string, fill: (write: (chunk: Uint8Array) => Promise<void>) => Promise<number>) {
  const file = await open(path, "wx", 0o600).catch(({ code }) => {
    throw new CommandError(code === "EEXIST" ? `${path} exists already.` : `${path} cannot be written: ${code}.`);
  });
  try {
    return await fill((chunk) => file.appendFile(chunk)).finally(() => file.close());
  } catch (error) {
    await rm(path);
    throw error;
  }
}

export default command({
  args: {
    ...PERSON_ARG,
    format: { type: "enum", options: ["json", "csv"], description: "Default: csv for a .csv file, or else json" },
    out: { type: "string", valueHint: "file", description: "Write this new file, in place of stdout" },
    ...OPERATOR_ARGS,
  },
  examples: ["slack:U0123ABCD --out person.csv"],
  async run(args) {
    const { out, json, format = /\.csv$/i.test(out ?? "") ? "csv" : "json" } = args;
    if (json && !out && format === "csv") throw new CommandError("With --json, a CSV export needs --out.", "usage");
    const path = `${personPath(args.person)}/export?format=${format}`;
    const exportWith = <T>(use: (response: Response) => Promise<T>) =>
      withApi(args, async (api) => use(await api.send("GET", path)));

    if (!out) {
      // A pipe gets the bytes as they are. JSON spells out its control characters, and a terminal needs that.
      const isRaw = format === "csv" && !process.stdout.isTTY;
      await exportWith(async (response) => {
        const chunks: Uint8Array[] = [];
        await copy(response, format, isRaw ? printRaw : async (chunk) => chunks.push(chunk));
        if (!isRaw) await print(Buffer.concat(chunks).toString().trimEnd());
      });
      return undefined;
    }
    const bytes = await save(out, (write) => exportWith((response) => copy(response, format, write)));
    return { data: { file: out, format, bytes }, text: `Wrote ${bytes.toLocaleString("en")} bytes to ${out}.` };
  },
});
