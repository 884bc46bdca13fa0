import { relative, resolve } from "node:path";
import { command } from "../command.ts";
import { CommandError } from "../failure.ts";
import { HOST_TITLES, HOSTS, type HostName } from "../hosts.ts";
import { npm } from "../init/npm.ts";
import { ask, canAsk } from "../prompts.ts";
import { withProgress } from "../terminal.ts";

const askFolder = () =>
  ask(({ text }, where) => text({ message: "Which folder?", placeholder: "my-bot", defaultValue: "my-bot", ...where }));

const askHost = () =>
  ask(({ select }, where) => {
    const options = HOSTS.map((value) => ({ value, label: HOST_TITLES[value] }));
    return select<string>({ message: "Where will it run?", options, ...where });
  });

export default command({
  args: {
    folder: { type: "positional", required: false, description: "Asked for on a terminal, or else this one" },
    host: { type: "enum", options: [...HOSTS], description: "Asked for on a terminal, or else node" },
    package: {
      type: "string",
      valueHint: "source",
      description: "A tarball or git address of Threadline. Default: where this copy came from",
    },
    install: { type: "boolean", default: true, description: "Run npm install", negativeDescription: "Leave that out" },
  },
  examples: ["my-bot --host vercel"],
  async run(args) {
    const asks = canAsk() && !args.json;
    const folder = resolve(args.folder ?? (asks ? await askFolder() : "."));
    const host = (args.host ?? (asks ? await askHost() : "node")) as HostName;
    const { createProject } = await import("../init/create.ts");
    const made = await createProject(folder, host, args.package).catch((error) => {
      throw error.syscall ? new CommandError(`The project could not be written: ${error.message}`) : error;
    });
    if (args.install) {
      await withProgress("Installing", npm(folder, "install --no-audit --no-fund --include=dev")).catch(() => {
        throw new CommandError(`The project is in ${folder}, but its packages are not. Run \`npm install\` there.`);
      });
    }

    const path = relative(".", folder);
    const steps = [
      path && `cd ${/^[\w./\\-]+$/.test(path) ? path : JSON.stringify(path)}`,
      !args.install && "npm install",
      made.scriptsLeftOut.dev ? `npx ${made.scriptsLeftOut.dev}` : "npm run dev",
    ];
    const lines = [
      `Made a bot for ${HOST_TITLES[host]} in ${folder}.\n`,
      ...Object.entries(made.files).map(([file, change]) => `  ${change.padEnd(8)}  ${file}`),
      ...Object.entries(made.scriptsLeftOut).map(
        ([name, own]) => `\nYour script "${name}" stays. The bot's is: ${own}`,
      ),
      "\nNext:\n",
      ...steps.flatMap((step) => (step ? `  ${step}` : [])),
    ];
    return { data: { folder, host, installed: args.install, ...made }, text: lines.join("\n") };
  },
});
