import type { Statement } from "acorn";
import type { Plugin } from "esbuild";
import { AI_SDK_FILES, withZodAsNamespace } from "../shake-zod.ts";
import { edited, found, loadTrimmed, removal, shakeable, statementsOf, textOf } from "./source.ts";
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
const OWN_PROVIDERS = /lib\/agent\/providers\/[\w-]+\.[jt]s$/;
const HELPER = /^const (\w+) = (?:(?:async )?\([^)]*\) =>|Object\.assign\(\()/;

export const NARROWED_PROVIDERS = Object.keys(FACTORIES);

/** Takes a provider's other models, such as those for images, video and speech, out of its factory. */
function narrowed(source: string, name: string): string {
  const factory = statementsOf(source).find((each) => each.type === "FunctionDeclaration" && each.id.name === name);
  const all = found(factory?.type === "FunctionDeclaration" ? factory.body.body : undefined, name);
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

/** Leaves out what no model in use reaches. A provider that a bot's own code imports keeps all of its models. */
export const trimAiSdk = ({ importersOf }: Survey): Plugin => ({
  name: "trim-ai-sdk",
  setup(bundler) {
    const factories = Object.entries(FACTORIES).filter(([name]) =>
      importersOf(name).every((file) => OWN_PROVIDERS.test(file)),
    );
    bundler.onLoad({ filter: AI_SDK_FILES }, ({ path }) => {
      const factory = factories.find(([name]) => path.replaceAll("\\", "/").endsWith(`/${name}/dist/index.js`))?.[1];
      return loadTrimmed(path, (source) =>
        shakeable(withZodAsNamespace(factory ? narrowed(source, factory) : source), LEFTOVER),
      );
    });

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
});
