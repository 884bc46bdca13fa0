import * as fc from "fast-check";
import { expect, test } from "vitest";
import { isInTheClear } from "../../cli/address.ts";
import { printable } from "../../cli/terminal.ts";
import { createProject } from "./support.ts";

const COMMANDS = "init dev migrate manifest register doctor deploy why resend replay pause export erase invite".split(
  " ",
);

/** Makes the process fail if it loads a package that only a command's work needs. */
const NO_HEAVY_IMPORTS = `data:text/javascript,${encodeURIComponent(`
  import { registerHooks } from "node:module";
  registerHooks({ resolve(name, context, next) {
    if (!/^(node:|file:|\\.|\\/|citty$)/.test(name)) throw new Error("Loaded " + name);
    return next(name, context);
  } });`)}`;

test("every command has help, which loads no package but citty and runs nothing", async () => {
  const project = await createProject({});
  const { data } = await project.json(["--help"]);
  expect(data.commands.map(({ name }) => name)).toEqual(COMMANDS);
  for (const name of COMMANDS) {
    const help = await project.run([name, "--help"], { NODE_OPTIONS: `--import=${NO_HEAVY_IMPORTS}` });
    expect(help).toMatchObject({ code: 0, stderr: "", stdout: expect.stringContaining(`USAGE threadline ${name}`) });
    expect(help.stdout).toContain("--json");
  }
});

test.for([
  [["docter"], "Unknown command 'docter'. The commands are init, dev,"],
  [["constructor"], "Unknown command"],
  [["pause", "--tools", "refund"], "Unknown option '--tools'. See: threadline pause --help"],
  [["pause", "refund"], "Unexpected argument 'refund'"],
  [["pause", "--url", ""], "Option '--url' is empty"],
  [["pause", "--tool", "--undo"], "'--tool' argument is ambiguous"],
  [["pause", "--tool", ".."], "names nothing"],
  [["erase", "slack:U1", "--yes=no"], "does not take an argument"],
  [["erase", "U1", "--yes"], "adapter:userId"],
  [["why"], "Missing required positional argument: MESSAGE"],
  [["init", "--host", "heroku"], "Expected one of: node, vercel, cloudflare"],
  [["dev", "--port", "80a"], "--port must be a whole number"],
  [["migrate", "--dotenv", "missing.env"], "There is no file missing.env"],
  [["pause"], "There is no bot to ask"],
])("threadline %j is refused with exit code 2", async ([args, said]) => {
  const project = await createProject({});
  expect(await project.json(args)).toEqual({ code: 2, stderr: "", data: { error: expect.stringContaining(said) } });
});

test("without --json, an error is one line on stderr", async () => {
  const project = await createProject({});
  const stderr = expect.stringMatching(/^Set DATABASE_URL[^\n]*\n$/);
  expect(await project.run(["migrate"])).toEqual({ code: 1, stdout: "", stderr });
});

test("no text reaches a terminal with a control character in it, and JSON keeps its meaning", async () => {
  const unit = fc.constantFrom(...'\x1b\x07\x08\x7f\x9b\x9d\r\n\t\0\u202e\u2066\\"[]aé😀');
  await fc.assert(
    fc.property(fc.string({ unit }), (text) => {
      expect([...printable(text)].filter((it) => /[\p{Cc}\u202e\u2066]/u.test(it) && !"\t\n".includes(it))).toEqual([]);
      expect(JSON.parse(printable(JSON.stringify(text)))).toBe(text);
    }),
    { seed: 7 },
  );
});

test.for([
  ["https://bot.example.com", false],
  ["http://localhost:3000", false],
  ["http://127.0.0.1", false],
  ["http://[::1]:3000", false],
  ["http://bot.example.com", true],
  ["http://127.0.0.1.example.com", true],
  ["http://localhost.example.com", true],
  ["http://192.0.2.1", true],
])("%s is in the clear: %s", ([url, expected]) => expect(isInTheClear(url)).toBe(expected));

test("a line of PowerShell in .env is refused rather than passed over", async () => {
  const project = await createProject({ ".env": '$env:DATABASE_URL="postgres://localhost/bot"' });
  expect((await project.run(["migrate"])).stderr).toBe("In .env, write DATABASE_URL=… and not $env:DATABASE_URL=…\n");
});
