import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import type { Plugin } from "esbuild";

/** Each adds 20 to 65 KiB to the gzipped upload. `openai-compatible` is small, and always kept. */
const LARGE_PROVIDERS = ["anthropic", "gateway", "google", "openai"];
const MODEL_SETTING = /^[^#\n]*\b((?:OCR_|TRANSCRIPTION_)?MODEL|FALLBACK_MODELS)"?\s*[=:]\s*["']\s*([\w-]+\/[^"']*)/gm;
/** Marks a plugin's own call to `resolve`, which comes back to it. */
const OWN_CALL = { isOwnCall: true };

/** Keeps the large providers that the models in wrangler's configuration name, or all of them if it has no `MODEL`. */
export function providersNamedIn(configuration: string): Plugin {
  const settings = [...configuration.matchAll(MODEL_SETTING)];
  const names = settings.flatMap(([, , models = ""]) =>
    models.split(",").flatMap((each) => /([\w-]+)\//.exec(each)?.[1] ?? []),
  );
  // A provider that is not built in is reached through the gateway.
  const wanted = names.map(
    (name) => [...LARGE_PROVIDERS, "openai-compatible"].find((each) => each === name.toLowerCase()) ?? "gateway",
  );
  const isKept = (provider: string) =>
    settings.every(([, variable]) => variable !== "MODEL") || wanted.includes(provider);
  return {
    name: "named-providers",
    setup(bundler) {
      for (const provider of LARGE_PROVIDERS.filter((each) => !isKept(each))) {
        const problem = `This Worker was built without the ${provider} provider. Name the model in wrangler.toml, starting with ${provider}/, and deploy again.`;
        bundler.onLoad({ filter: new RegExp(`lib[\\\\/]agent[\\\\/]providers[\\\\/]${provider}\\.[jt]s$`) }, () => ({
          contents: `import { ConfigError } from "threadline";
            const refuse = () => { throw new ConfigError(${JSON.stringify(problem)}); };
            export { refuse as createAnthropic, refuse as createGateway, refuse as createGoogleGenerativeAI, refuse as createOpenAI };`,
        }));
      }
    },
  };
}

/** Each provider pins its own patch release of the AI SDK's helpers. Those that we load share the copy of `ai`. */
export const oneCopyOfHelpers: Plugin = {
  name: "one-copy-of-helpers",
  setup(bundler) {
    bundler.onResolve(
      { filter: /^@ai-sdk\/provider(-utils)?(\/|$)/ },
      async ({ path, kind, resolveDir, pluginData }) => {
        if (pluginData === OWN_CALL) return undefined;
        const from = (folder: string, name: string) =>
          bundler.resolve(name, { kind, resolveDir: folder, pluginData: OWN_CALL });
        const minorVersion = async (folder: string) => {
          const manifest = await from(folder, `${path.split("/", 2).join("/")}/package.json`);
          return manifest.path && /"version": "\d+\.\d+/.exec(await readFile(manifest.path, "utf8"))?.[0];
        };
        const [own, shared] = await Promise.all([minorVersion(resolveDir), minorVersion(import.meta.dirname)]);
        return own && own === shared ? from(import.meta.dirname, path) : undefined;
      },
    );
  },
};

/**
 * Only the card renderer of the Chat SDK's Discord adapter is used. This lets the bundler drop the rest, and with it
 * discord.js and a Markdown parser.
 */
export const discordCardsOnly: Plugin = {
  name: "discord-cards-only",
  setup(bundler) {
    const namespace = "discord-cards";
    // All of a package that is imported dynamically would be kept.
    bundler.onResolve({ filter: /^@chat-adapter\/discord$/ }, ({ path, kind, resolveDir }) =>
      kind === "dynamic-import" ? { path, namespace, pluginData: resolveDir } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace }, ({ path, pluginData }) => ({
      contents: `export { cardToDiscordPayload } from "${path}";`,
      resolveDir: pluginData,
    }));

    bundler.onResolve({ filter: /./ }, async ({ path, kind, importer, resolveDir, pluginData }) => {
      if (pluginData === OWN_CALL || !/node_modules[\\/](chat|@chat-adapter)[\\/]/.test(importer)) return undefined;
      if (path === "discord.js") return { path, external: true, sideEffects: false };
      if (path === "discord-api-types/v10") return { path, namespace: "discord-enums" };
      return { ...(await bundler.resolve(path, { kind, resolveDir, pluginData: OWN_CALL })), sideEffects: false };
    });
    // The cards need four enums, and as CommonJS the package would bring all of its hundreds along.
    bundler.onLoad({ filter: /./, namespace: "discord-enums" }, ({ path }) => {
      const fromAdapter = createRequire(import.meta.resolve("@chat-adapter/discord"));
      const isEnum = (value: object) => Object.values(value).every((each) => /number|string/.test(typeof each));
      const enums = Object.entries<object>(fromAdapter(path)).filter(([, value]) => isEnum(value));
      return { contents: enums.map(([name, value]) => `export const ${name} = ${JSON.stringify(value)};`).join("\n") };
    });
    const filter = /node_modules[\\/](chat|@chat-adapter[\\/](discord|shared))[\\/]dist[\\/][\w-]+\.js$/;
    bundler.onLoad({ filter }, async ({ path }) => ({
      contents: (await readFile(path, "utf8"))
        .replace(/^(var \w+ = )(class\b[\s\S]*?^\});/gm, "$1/* @__PURE__ */ (() => $2)();")
        .replace(/^(var \w+ = )(?=blocklist\(|new AsyncLocalStorage)/gm, "$1/* @__PURE__ */ "),
    }));
  },
};
