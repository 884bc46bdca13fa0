// Suites that are programs of their own, and can also be run alone.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { answerOf, errand } from "../errands.ts";
import { compare } from "../measure.ts";
import { type Setting, withSession } from "../session.ts";
import { databaseBeside } from "../stores.ts";

/** A suite that this machine cannot run. */
export class Skipped extends Error {}

/** The program has said why, so a stack trace from here would add nothing. */
export class ScriptFailed extends Error {}

async function runScript(file: string, args: string[] = [], env = {}): Promise<void> {
  const child = spawn(process.execPath, [`bench/${file}`, ...args], {
    stdio: "inherit",
    env: { ...process.env, ...env },
  });
  const [code, signal] = await once(child, "exit");
  if (code !== 0) throw new ScriptFailed(`bench/${file} ended with ${signal ?? `exit code ${code}`}.`);
}

/** Each size has a database of its own, which is seeded once. */
const seeded = (name: string) => async (setting: Setting) => {
  const { DATABASE_URL } = setting.stores.env;
  if (!DATABASE_URL) throw new Skipped("it needs a real Postgres");
  const rows = setting.isLarge ? "1000000" : "20000";
  await runScript(`${name}.ts`, [rows], { DATABASE_URL: await databaseBeside(DATABASE_URL, `${name}_${rows}`) });
};

const searchInTurn = withSession(({ turn, onEach }) =>
  compare(
    "A turn that searches",
    11,
    onEach("its own channel", async (room) => {
      const query = crypto.randomUUID().slice(-12);
      await turn(room, errand(undefined, { question: `The key is ${query}.` }));
      const toolCalls = [{ name: "search_history", input: { query } }];
      return turn(room, errand([{ toolCalls }, answerOf(300)], { evidence: ['"found":true'] }));
    }),
  ),
);

export const search = (setting: Setting) => searchInTurn(setting).then(() => seeded("search")(setting));

export const webSearch = seeded("web-search");

export const operatorConsole = seeded("console");

export async function page({ stores, isLarge }: Setting): Promise<void> {
  const { launchChromium } = await import("../../test/browser/chromium.ts");
  try {
    await (await launchChromium()).close();
  } catch (error) {
    throw new Skipped((error as Error).message);
  }
  await runScript("page.ts", [isLarge ? "10000" : "1000"], stores.env);
}

/** These start stores of their own, behind Neon's and Upstash's protocols. */
export const onHosts =
  (file: string) =>
  async ({ stores }: Setting) => {
    if (!stores.areStarted) throw new Skipped("it needs postgres and redis-server installed, and no stores named");
    await runScript(`hosts/${file}`);
  };
