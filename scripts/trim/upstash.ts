import type { Plugin } from "esbuild";
import { edited, found, loadTrimmed, removal, shakeable, statementsOf, textOf } from "./source.ts";
import type { Survey } from "./survey.ts";

/** The word outside a path. A bot's code gets at the client as `stores.redis`. */
const MENTION = /(?<!\/)\bredis\b(?!\/)/;

function withOnly(source: string, called: Set<string>): string {
  const variables = statementsOf(source).flatMap((each) =>
    each.type === "VariableDeclaration" ? each.declarations : [],
  );
  const client = variables.find(({ id }) => textOf(source, id) === "Redis")?.init;
  const members = found(client?.type === "ClassExpression" ? client.body.body : undefined, "the class Redis");
  const unused = members.filter((member) => {
    if (member.type === "StaticBlock" || !member.value?.type.includes("Function")) return false;
    const name = textOf(source, member.key);
    return name !== "constructor" && !called.has(name) && !source.includes(`this.${name}(`);
  });
  found(unused[0], "any unused command");
  return shakeable(edited(source, unused.map(removal)), /^__export\(error_exports/);
}

/** The entry adds only an HTTP client to the class, and `lib/store` brings its own. */
const withoutHttp = (source: string) =>
  `export { Redis } from ${found(/"\.\/chunk-\w+\.mjs"/.exec(source)?.[0], "the module of the class Redis")};`;

/** Keeps the Redis commands that Threadline calls, or all of them if any other code so much as mentions Redis. */
export const trimUpstash = ({ files, isOursAlone }: Survey): Plugin => ({
  name: "trim-upstash",
  setup(bundler) {
    const users = files.filter(({ text }) => MENTION.test(text));
    if (!isOursAlone("@upstash/redis") || users.some(({ isOurs }) => !isOurs)) return;
    const called = new Set(users.flatMap(({ text }) => text.match(/(?<=\.)\w+(?=[(<])/g) ?? []));
    bundler.onLoad({ filter: /@upstash[\\/]redis[\\/]nodejs\.mjs$/ }, ({ path }) => loadTrimmed(path, withoutHttp));
    bundler.onLoad({ filter: /@upstash[\\/]redis[\\/]chunk-\w+\.mjs$/ }, ({ path }) =>
      loadTrimmed(path, (source) => withOnly(source, called)),
    );
  },
});
