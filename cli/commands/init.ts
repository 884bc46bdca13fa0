import { relative, resolve } from "node:path";
import { command } from "../command.ts";
import { CommandError, EXIT } from "../failure.ts";
import { HOST_TITLES, HOSTS, type HostName } from "../hosts.ts";
import { npm } from "../init/npm.ts";
import { ask, canAsk } from "../prompts.ts";
import { indent, note, withProgress } from "../terminal.ts";

const askFolder = (suggested: string) =>
  ask(({ text }, where) =>
    text({ message: "Which folder?", placeholder: suggested, defaultValue: suggested, ...where }),
  );

const askHost = () =>
  ask(({ select }, where) => {
    const options = HOSTS.map((value) => ({ value, label: HOST_TITLES[value] }));
    return select<string>({ message: "Where will it run?", options, ...where });
  });

async function create(folder: string, host: HostName, source: string | undefined) {
  const { createProject } = await import("../init/create.ts");
  const made = await createProject(folder, host, source).catch((error) => {
    throw error.syscall ? new CommandError(`The project could not be written: ${error.message}`) : error;
  });
  const lines = [
    `Made a bot for ${HOST_TITLES[host]} in ${folder}.\n`,
    ...Object.entries(made.files).map(([file, change]) => `  ${change.padEnd(8)}  ${file}`),
    ...Object.entries(made.scriptsLeftOut).map(([name, own]) => `\nYour script "${name}" stays. The bot's is: ${own}`),
  ];
  return { data: { host, ...made }, text: lines.join("\n") };
}

const install = (folder: string) =>
  withProgress("Installing", npm(folder, "install --no-audit --no-fund --include=dev")).catch(() => {
    throw new CommandError(`The project is in ${folder}, but its packages are not. Run \`npm install\` there.`);
  });

const onByDefault = (description: string) =>
  ({ type: "boolean", default: true, description, negativeDescription: "Leave that out" }) as const;

export default command({
  args: {
    folder: { type: "positional", required: false, description: "Asked for on a terminal, or else this one" },
    host: { type: "enum", options: [...HOSTS], description: "Asked for on a terminal, or else node" },
    package: {
      type: "string",
      valueHint: "source",
      description: "A tarball or git address of Threadline. Default: where this copy came from",
    },
    install: onByDefault("Run npm install"),
    connect: onByDefault("On a terminal, go on to connect a model, Slack and Discord"),
    model: { type: "string", valueHint: "provider/name", description: "Connect it, with its key from the environment" },
    slack: { type: "boolean", description: "Connect Slack, with SLACK_BOT_TOKEN and SLACK_APP_TOKEN" },
    discord: { type: "boolean", description: "Connect Discord, with DISCORD_BOT_TOKEN" },
    open: onByDefault("On a terminal, open each page in the browser"),
    start: onByDefault("On a terminal, end by running the bot"),
  },
  examples: ["my-bot", "my-bot --host vercel --no-connect", "my-bot --model PROVIDER/MODEL --slack --json"],
  async run(args) {
    const { model, slack, discord } = args;
    const isNamed = Boolean(model || slack || discord);
    if (isNamed && !args.connect)
      throw new CommandError("--no-connect goes with none of --model, --slack and --discord.", "usage");
    const { holdsBot, lacksPackages } = await import("../init/create.ts");
    const asks = canAsk() && !args.json;
    const folder = resolve(args.folder ?? (asks ? await askFolder(holdsBot(".") ? "." : "my-bot") : "."));
    const connects = isNamed || (asks && args.connect && (args.install || holdsBot(folder)));

    const isResumed = connects && holdsBot(folder);
    const host = (args.host ?? (asks && !holdsBot(folder) ? await askHost() : "node")) as HostName;
    const made = isResumed ? undefined : await create(folder, host, args.package);
    if (args.install && (made || lacksPackages(folder))) await install(folder);

    const path = relative(".", folder);
    const dev = made?.data.scriptsLeftOut.dev;
    const goThere = path && `cd ${/^[\w./\\-]+$/.test(path) ? path : JSON.stringify(path)}`;
    const steps = [goThere, !args.install && "npm install", dev ? `npx ${dev}` : "npm run dev"].filter(Boolean);
    const next = `\nNext:\n\n${indent(steps.join("\n"), "  ")}`;
    const data = { folder, installed: args.install, ...made?.data };
    if (!connects) return { data, text: `${made?.text}\n${next}` };

    await note(`${made?.text ?? `${folder} holds a bot already. Its files and its host stay as they are.`}\n`);
    process.chdir(folder);
    const { connectProject } = await import("../setup/index.ts");
    const { connected, start } = await connectProject({ asks, opens: args.open, model, slack, discord }).catch(
      (error) => {
        if (error.exitCode !== EXIT.cancelled) throw error;
        const resume = [goThere, "npx threadline init ."].filter(Boolean).join(" && ");
        throw new CommandError(`Cancelled. What is connected stays so. To go on: ${resume}`, "cancelled");
      },
    );
    if (!asks || !args.start) return { data: { ...data, connected }, text: next };
    await start(steps.join(" && "));
    return undefined;
  },
});
