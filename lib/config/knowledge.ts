import { ConfigError } from "../contract/errors.ts";
import { agentEntries } from "./entries.ts";
import type { BotOptions } from "./options.ts";
import { matches } from "./tool-rules.ts";

/** The paths that these files, folders or patterns name. */
export function pathsIn(documents: Record<string, string>, names: string[]): Set<string> {
  const isNamed = (path: string) =>
    names.some((name) => path.startsWith(name.replace(/\/?$/, "/")) || matches(name, path));
  return new Set(Object.keys(documents).filter(isNamed));
}

/** The documents of an agent: those that it lists, or else its own folder and all that belongs to no other agent. */
export function knowledgeOf(options: BotOptions, key: string): Set<string> {
  const { knowledge: documents = {} } = options;
  const agents = new Map(agentEntries(options));
  const all = Object.keys(documents);
  const listed = agents.get(key)?.knowledge;
  if (Array.isArray(listed)) {
    // A misspelt folder would belong to nobody, and so be open to the other agents.
    const idle = all.length > 0 && listed.find((name) => !pathsIn(documents, [name]).size);
    if (idle) throw new ConfigError(`agents.${key}.knowledge: "${idle}" names no document. One is "${all[0]}".`);
    return pathsIn(documents, listed);
  }
  const claims = [...agents].flatMap(([other, { knowledge }]) => [
    `${other}/`,
    ...(Array.isArray(knowledge) ? knowledge : []),
  ]);
  const taken = pathsIn(documents, claims);
  return new Set(all.filter((path) => path.startsWith(`${key}/`) || !taken.has(path)));
}
