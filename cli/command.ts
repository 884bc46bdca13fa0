import { parseArgs as parseStrictly } from "node:util";
import { type ArgsDef, type ParsedArgs, parseArgs } from "citty";
import { CommandError } from "./failure.ts";

export interface Result {
  /** What `--json` prints. */
  data: unknown;
  text: string;
  exitCode?: number;
}

export const COMMON_ARGS = {
  json: { type: "boolean", description: "Print nothing but JSON on stdout, errors too" },
  help: { type: "boolean", alias: "h", description: "Show this help" },
} as const;

export interface Command<Args extends ArgsDef = ArgsDef> {
  args: Args;
  examples?: string[];
  /** Returns nothing if it has printed its result itself. */
  run(args: ParsedArgs<Args & typeof COMMON_ARGS>): Promise<Result | undefined>;
}

/** A command's file is loaded for its help too, so it imports what is slow to load only in `run`. */
export const command = <const Args extends ArgsDef>(definition: Command<Args>) => definition;

/** The `valueHint` of a last positional argument that may be given many times. They are all in `args._`. */
export const MORE = "…";

/** Citty lets unknown flags and stray words pass, and reads `--yes=no` as yes. */
function refuseStrays(argv: string[], args: ArgsDef): void {
  const flags = Object.entries(args).filter(([, { type }]) => type !== "positional");
  const options = Object.fromEntries(
    flags.map(([name, arg]) => [
      name,
      {
        type: arg.type === "boolean" ? ("boolean" as const) : ("string" as const),
        ...("alias" in arg && typeof arg.alias === "string" && { short: arg.alias }),
      },
    ]),
  );
  const { positionals, values } = parseStrictly({ args: argv, options, allowPositionals: true, allowNegative: true });
  const stray = positionals[Object.keys(args).length - flags.length];
  const takesMore = Object.values(args).some(({ type, valueHint }) => type === "positional" && valueHint === MORE);
  if (stray !== undefined && !takesMore) throw new Error(`Unexpected argument '${stray}'`);
  // An unset shell variable must not turn `--url "$BOT"` into a command on other stores.
  const [blank] = Object.entries(values).find(([, value]) => value === "") ?? [];
  if (blank) throw new Error(`Option '--${blank}' is empty`);
  if (positionals.some((it) => !it.trim())) throw new Error("An argument is empty");
}

export function readArgs<Args extends ArgsDef>(name: string, argv: string[], args: Args): ParsedArgs<Args> {
  try {
    refuseStrays(argv, args);
    return parseArgs<Args>(argv, args);
  } catch (error) {
    // biome-ignore lint/suspicious/noControlCharactersInRegex: Citty colours its messages.
    const [problem] = (error as Error).message.replace(/\x1b\[\d+m/g, "").split(/\.?\n|\. To specify|\.$/);
    throw new CommandError(`${problem}. See: ${`threadline ${name}`.trim()} --help`, "usage");
  }
}

export function wholeNumber(flag: string, value: string, least: number, most: number): number {
  if (/^\d+$/.test(value) && Number(value) >= least && Number(value) <= most) return Number(value);
  throw new CommandError(`--${flag} must be a whole number from ${least} to ${most}.`, "usage");
}
