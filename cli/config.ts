import { registerHooks, setSourceMapsSupport } from "node:module";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { BuildOptions, Message, Plugin } from "esbuild";
import type { BotOptions } from "../lib/config/options.ts";
import { embedKnowledge } from "../scripts/embed-knowledge.ts";
import { findConfig, ownFile, ownManifest } from "../scripts/own-files.ts";
import { CommandError } from "./failure.ts";

const NO_DEFAULT = "bot.config.ts must export its bot: export default defineBot({ … })";

/** The configuration must get the copy of the package that runs it, which in the repository is the source. */
const ownPackage: Plugin = {
  name: "own-package",
  setup(bundler) {
    const { exports } = ownManifest();
    bundler.onResolve({ filter: /^threadline(\/|$)/ }, ({ path }) => {
      const built = exports[path.replace("threadline", ".")]?.default;
      if (!built) return { errors: [{ text: `The package has no entry point ${path}.` }] };
      return { path: pathToFileURL(ownFile(built.replace(/^\.\/build\/(.*)\.js$/, "$1.ts"))).href, external: true };
    });
  },
};

/** Compiles the configuration as the builds do, so that whatever they accept runs here too. */
export function configBuild(...plugins: Plugin[]) {
  const config = findConfig();
  if (!config) {
    throw new CommandError(`There is no bot.config.ts in ${process.cwd()}. Go to the project, or run: threadline init`);
  }
  return {
    stdin: { contents: `export { default } from "${config}";`, resolveDir: process.cwd() },
    bundle: true,
    write: false,
    packages: "external",
    platform: "node",
    format: "esm",
    target: "node22",
    sourcemap: "inline",
    sourcesContent: false,
    logLevel: "silent",
    plugins: [...plugins, ownPackage, embedKnowledge],
  } satisfies BuildOptions;
}

export function describeErrors(errors: Message[]): string {
  const describe = ({ text, location }: Message) => {
    if (location?.file !== "<stdin>") return location ? `${location.file}:${location.line}: ${text}` : text;
    return text.includes('"default"') ? NO_DEFAULT : text;
  };
  return errors.map(describe).join("\n");
}

/** Runs the compiled configuration as if it were the file, so that it finds the project's packages and folders. */
export async function runConfig(source: string): Promise<BotOptions> {
  const url = pathToFileURL(resolve(findConfig() ?? "bot.config.ts")).href;
  setSourceMapsSupport(true, { nodeModules: false });
  const hooks = registerHooks({
    load(wanted, context, next) {
      if (!wanted.endsWith("?compiled")) return next(wanted, context);
      hooks.deregister();
      return { format: "module", source, shortCircuit: true };
    },
  });
  const { default: options } = await import(`${url}?compiled`);
  if (options?.channels?.adapters) return options;
  throw new CommandError(NO_DEFAULT);
}

/** Call it once the variables are loaded, as the configuration may read them. */
export async function loadConfig(): Promise<BotOptions> {
  const { build } = await import("esbuild");
  const { outputFiles } = await build(configBuild()).catch((error) => {
    throw error.errors ? new CommandError(describeErrors(error.errors)) : error;
  });
  return runConfig(outputFiles[0]?.text ?? "");
}
