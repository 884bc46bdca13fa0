import { stripVTControlCharacters } from "node:util";
import { type CommandDef, renderUsage } from "citty";
import { ownManifest } from "../scripts/own-files.ts";
import { COMMON_ARGS, type Command, type Result, readArgs } from "./command.ts";
import { CommandError, EXIT, explain } from "./failure.ts";
import { note, print, reserveStdout } from "./terminal.ts";

const COMMANDS: Record<string, [description: string, load: () => Promise<{ default: unknown }>]> = {
  init: ["Make a project, and connect it to a model, Slack and Discord", () => import("./commands/init.ts")],
  dev: ["Run the bot with the playground and web chat, and reload on edits", () => import("./commands/dev.ts")],
  migrate: ["Bring the database up to date", () => import("./commands/migrate.ts")],
  manifest: ["Print the Slack app's manifest, and a link that creates the app", () => import("./commands/manifest.ts")],
  register: ["Register Discord's commands, and print the bot's invite link", () => import("./commands/register.ts")],
  doctor: ["Check the set-up, and give the fix for each fault", () => import("./commands/doctor.ts")],
  deploy: ["Check, migrate, upload the variables and deploy", () => import("./commands/deploy.ts")],
  why: ["Tell what became of a message", () => import("./commands/why.ts")],
  resend: ["Send a stored answer again, or run a failed turn again", () => import("./commands/resend.ts")],
  replay: ["Try draft instructions or another model on past questions", () => import("./commands/replay.ts")],
  pause: ["Pause all turns or one tool, undo that, or show what is paused", () => import("./commands/pause.ts")],
  export: ["Export all that is stored about one person", () => import("./commands/export.ts")],
  erase: ["Erase all that is stored about one person", () => import("./commands/erase.ts")],
  invite: ["Make an invite link or an API key for web chat", () => import("./commands/invite.ts")],
};

const usageOf = async (definition: CommandDef) =>
  stripVTControlCharacters(await renderUsage(definition))
    .replace(/ +$/gm, "")
    .trimEnd();

async function overview(): Promise<Result> {
  const commands = Object.entries(COMMANDS).map(([name, [description]]) => ({ name, description }));
  const { version, description } = ownManifest();
  const subCommands = Object.fromEntries(commands.map((meta) => [meta.name, { meta }]));
  const text = await usageOf({ meta: { name: "threadline", version, description }, subCommands });
  return { data: { version, commands }, text };
}

async function run(argv: string[]): Promise<Result | undefined> {
  const words = argv.filter((word, index) => index > 0 || word !== "help");
  const at = words.findIndex((word) => !word.startsWith("-"));
  const name = words[at];
  if (name === undefined) {
    const own = { ...COMMON_ARGS, version: { type: "boolean", alias: "v" } } as const;
    const { version } = ownManifest();
    return readArgs("", words, own).version ? { data: { version }, text: version } : overview();
  }
  const [description, load] = (Object.hasOwn(COMMANDS, name) && COMMANDS[name]) || [];
  if (!load) {
    throw new CommandError(`Unknown command '${name}'. The commands are ${Object.keys(COMMANDS).join(", ")}.`, "usage");
  }
  const chosen = (await load()).default as Command;
  const args = { ...chosen.args, ...COMMON_ARGS };
  if (argv[0] !== "help" && !flagsOf(argv).some((word) => word === "--help" || word === "-h")) {
    return chosen.run(readArgs(name, words.toSpliced(at, 1), args) as Parameters<Command["run"]>[0]);
  }
  const examples = (chosen.examples ?? []).map((example) => `threadline ${name} ${example}`);
  const usage = await usageOf({ meta: { name: `threadline ${name}`, description }, args });
  const text = [usage, ...(examples.length ? ["\nEXAMPLES\n", ...examples.map((it) => `  ${it}`)] : [])].join("\n");
  return { data: { name, description, args, examples }, text };
}

const flagsOf = (argv: string[]) => (argv.includes("--") ? argv.slice(0, argv.indexOf("--")) : argv);

const argv = process.argv.slice(2);
const isJson = flagsOf(argv).includes("--json");

async function fail(error: unknown): Promise<never> {
  await (isJson ? print(JSON.stringify({ error: explain(error) })) : note(explain(error)));
  process.exit(error instanceof CommandError ? error.exitCode : EXIT.failed);
}

reserveStdout();
process.on("uncaughtException", fail);
const result = await run(argv).catch(fail);
if (result) await print(isJson ? JSON.stringify(result.data) : result.text);
// A store that never answered, or a timer of the configuration's, would keep the process alive.
process.exit(result?.exitCode ?? 0);
