import type { Plugin } from "esbuild";
import { edited, found, loadTrimmed, removal, shakeable, statementsOf, textOf } from "./source.ts";
import type { Survey } from "./survey.ts";

function withoutCommands(source: string, isNamed: (name: string) => boolean): string {
  const variables = statementsOf(source).flatMap((each) =>
    each.type === "VariableDeclaration" ? each.declarations : [],
  );
  const members = ["Redis", "Pipeline"].flatMap((name) => {
    const value = variables.find(({ id }) => textOf(source, id) === name)?.init;
    return found(value?.type === "ClassExpression" ? value.body.body : undefined, `the class ${name}`);
  });
  const unused = members.filter((member) => {
    if (member.type === "StaticBlock" || !/new \w+Command\(/.test(textOf(source, member))) return false;
    const name = textOf(source, member.key);
    return !isNamed(name) && !new RegExp(`(this|redis)\\.${name}\\b`).test(source);
  });
  found(unused[0], "any unused command");
  return shakeable(edited(source, unused.map(removal)), /^__export\(error_exports/);
}

/** Keeps the Redis commands whose names occur anywhere else in the Worker, a bot's own code included. */
export const trimUpstash = ({ isNamed }: Survey): Plugin => ({
  name: "trim-upstash",
  setup(bundler) {
    bundler.onLoad({ filter: /@upstash[\\/]redis[\\/]chunk-\w+\.mjs$/ }, ({ path }) =>
      loadTrimmed(path, (source) => withoutCommands(source, isNamed)),
    );
  },
});
