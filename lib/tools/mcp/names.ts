const MAX_CHARS = 64;

/** What every provider accepts. Google also wants a letter or an underscore first. */
const plain = (name: string) => name.replace(/[^\w-]/g, "_").replace(/^(?=[\d-])/, "_");

/** FNV-1a. */
function hashOf(text: string): string {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return (hash >>> 0).toString(16).padStart(8, "0");
}

/**
 * Names a server's tools for the model. An approval is stored by name, so a name depends neither on the order of the
 * list nor on which other servers are up.
 */
export function createNamer(server: string, allServers: string[], tools: string[]): (tool: string) => string {
  const prefixOf = (name: string) => plain(`${name}_`);
  const rivals = allServers.filter((other) => other !== server).map(prefixOf);
  const longerRivals = rivals.filter((prefix) => prefix.length >= prefixOf(server).length);
  const alike = Map.groupBy(tools, (tool) => plain(`${server}_${tool}`));

  return (tool) => {
    const wanted = `${server}_${tool}`;
    const name = plain(wanted);
    const isTaken = name !== wanted && (alike.get(name)?.length ?? 0) > 1;
    if (name.length <= MAX_CHARS && !isTaken && !longerRivals.some((prefix) => name.startsWith(prefix))) return name;
    const suffix = `_${hashOf(JSON.stringify([server, tool]))}`;
    return name.slice(0, MAX_CHARS - suffix.length) + suffix;
  };
}
