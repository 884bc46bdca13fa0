import type { Statement } from "acorn";
import type { Plugin } from "esbuild";
import { AI_SDK_FILES, withZodAsNamespace } from "../shake-zod.ts";
import { bodyOf, edited, found, loadTrimmed, removal, shakeable, textOf, withoutFunction } from "./source.ts";
import type { Survey } from "./survey.ts";

/** What the SDK's own bundler left of definitions that nothing uses. */
const LEFTOVER = /^(lazySchema|createProvider\w+Factory\w*|z\.object)\(/;
const FACTORIES = {
  "@ai-sdk/anthropic": "createAnthropic",
  "@ai-sdk/google": "createGoogle",
  "@ai-sdk/openai-compatible": "createOpenAICompatible",
};
/** Apart from calling a provider, `lib/agent/model.ts` uses only this. */
const USED_MEMBER = "transcription";
const HELPER = /^const (\w+) = (?:(?:async )?\([^)]*\) =>|Object\.assign\(\()/;

const ZOD_3 = /node_modules\/zod\/(v3|lib)\//;

export const SURVEYED_PACKAGES = [...Object.keys(FACTORIES), "@ai-sdk/mcp"];

/** Takes a provider's other models, such as those for images, video and speech, out of its factory. */
function narrowed(source: string, name: string): string {
  const all = bodyOf(source, name).body;
  const text = (statement: Statement) => textOf(source, statement);
  let kept = all.filter((each) => [undefined, USED_MEMBER].includes(/^provider\.(\w+) = /.exec(text(each))?.[1]));
  // From the end, as a helper is declared before those that use it.
  for (const statement of kept.toReversed()) {
    const helper = HELPER.exec(text(statement))?.[1];
    const others = kept.filter((each) => each !== statement);
    if (helper && !others.some((each) => new RegExp(`\\b${helper}\\b`).test(text(each)))) kept = others;
  }
  const unused = all.filter((each) => !kept.includes(each));
  found(unused[0], `any other model in ${name}`);
  return edited(source, unused.map(removal));
}

function withoutUnused(source: string, path: string, { isOursAlone, files }: Survey): string {
  const isEntryOf = (name: string) => path.endsWith(`/${name}/dist/index.js`);
  const [name, factory] = Object.entries(FACTORIES).find(([each]) => isEntryOf(each)) ?? [];
  if (name && factory && isOursAlone(name)) return narrowed(source, factory);
  // `lib/mcp` brings a transport of its own.
  if (isEntryOf("@ai-sdk/mcp") && isOursAlone("@ai-sdk/mcp")) {
    return withoutFunction(source, "createMcpTransport");
  }
  const hasZod3 = files.some((file) => ZOD_3.test(file.path));
  return source.includes("function zod3Schema(") && !hasZod3 ? withoutFunction(source, "zod3Schema") : source;
}

/** Leaves out what the bot cannot reach. A package that a bot's own code imports keeps all that it can do. */
export const trimAiSdk = (uses: Survey): Plugin => ({
  name: "trim-ai-sdk",
  setup(bundler) {
    bundler.onLoad({ filter: AI_SDK_FILES }, ({ path }) =>
      loadTrimmed(path, (source) =>
        shakeable(withZodAsNamespace(withoutUnused(source, path.replaceAll("\\", "/"), uses)), LEFTOVER),
      ),
    );
  },
});

export const withoutVercelIdentity: Plugin = {
  name: "without-vercel-identity",
  setup(bundler) {
    const namespace = "no-vercel-identity";
    bundler.onResolve({ filter: /^@vercel\/oidc$/ }, ({ path, importer }) =>
      /@ai-sdk[\\/]gateway/.test(importer) ? { path, namespace } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace }, () => ({
      contents: `export function getVercelOidcToken() {
        throw new Error("A Worker has no Vercel identity. Set AI_GATEWAY_API_KEY.");
      }`,
    }));
  },
};
