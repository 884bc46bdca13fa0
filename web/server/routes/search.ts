import { searchQuery, searchResults } from "../../protocol.ts";
import { canSearch, wordsToFind } from "../../search-words.ts";
import { refusal } from "../http.ts";
import { isAllowed, route, WORKSPACE } from "../route.ts";

export const searchRoute = route(
  {
    method: "GET",
    path: `${WORKSPACE}/search`,
    summary: "Finds the messages that hold all the words, among those that the caller may read. Newest first",
    query: searchQuery,
    response: searchResults,
  },
  async (call, { query: { q, before, limit } }) => {
    const { web, workspace, caller } = call;
    const words = wordsToFind(q);
    if (!canSearch(words)) throw refusal(400, "Search for a word of three letters or more.");
    // Few channels are closed by the access policy, so it is asked only about those that turn up.
    for (const leftOut: string[] = []; ; ) {
      const found = await web.channels.search(workspace.id, caller.userId, {
        words,
        before,
        leftOut,
        limit: limit + 1,
      });
      const allowed = await Promise.all(
        found.map(({ channel }) => channel && isAllowed(call, channel.id, channel.isPrivate)),
      );
      const closed = found.filter((_, index) => !allowed[index]).map(({ channelKey }) => channelKey);
      leftOut.push(...new Set(closed));
      if (closed.length) continue;
      const results = found.slice(0, limit).map(({ channel, id, position, micros, author, agent, excerpt }) => ({
        ...{ channel, id, position, excerpt, at: Math.floor(micros / 1000) },
        ...{ author: author ?? undefined, agent: agent ?? undefined },
      }));
      return { results, next: found.length > limit ? found[limit - 1]?.micros : undefined };
    }
  },
);
