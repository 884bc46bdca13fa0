import { botAddress } from "../address.ts";
import { command, wholeNumber } from "../command.ts";
import { CommandError } from "../failure.ts";
import { HOSTS, type HostName } from "../hosts.ts";

export default command({
  args: {
    host: { type: "enum", options: [...HOSTS], description: "Default: the one whose file the project has, or node" },
    "dry-run": { type: "boolean", description: "Only check and build, which needs no account with the host" },
    check: { type: "boolean", description: "Only run doctor on the deployment, with its variables" },
    force: { type: "boolean", description: "Deploy even if the checks find a fault" },
    docker: {
      type: "boolean",
      default: true,
      description: "On Node, run the bot with compose.yaml if there is one",
      negativeDescription: "Build and migrate on this machine instead",
    },
    url: { type: "string", valueHint: "address", description: "Where to reach it. Default: PUBLIC_URL, or the host's" },
    dotenv: { type: "string", valueHint: "file", description: "Read this file in place of .env and .env.production" },
    timeout: { type: "string", valueHint: "seconds", default: "30", description: "The time that each check may take" },
  },
  examples: ["--dry-run", "--host cloudflare", "--check --url https://bot.example.com"],
  async run(args) {
    if (args.check && args["dry-run"]) throw new CommandError("Give either --check or --dry-run.", "usage");
    const options = {
      host: args.host as HostName | undefined,
      dotenv: args.dotenv,
      url: args.url && botAddress(args.url),
      mode: args.check ? "check" : args["dry-run"] ? "dry run" : "deploy",
      usesDocker: args.docker,
      isForced: Boolean(args.force),
      timeoutMs: wholeNumber("timeout", args.timeout, 1, 600) * 1000,
    } as const;
    return (await import("../deploy/deploy.ts")).deploy(options);
  },
});
