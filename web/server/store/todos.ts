import { and, eq } from "drizzle-orm";
import { type Database, rethrow } from "../../../lib/store/postgres/index.ts";
import { webTodos } from "../../../lib/store/tables/web.ts";
import { wellFormed } from "../../../lib/support/text.ts";

export const MAX_TODOS = 200;

const fields = { id: webTodos.id, text: webTodos.text, done: webTodos.done };

export function createTodos(db: Database) {
  const of = (channelKey: string) => eq(webTodos.channelKey, channelKey);
  const one = (channelKey: string, id: string) => and(of(channelKey), eq(webTodos.id, wellFormed(id)));
  return {
    list: (channelKey: string) =>
      db.select(fields).from(webTodos).where(of(channelKey)).orderBy(webTodos.createdAt, webTodos.id).catch(rethrow),

    /** Changes the item, or adds it if it is new and has a text. */
    async put(channelKey: string, id: string, userId: string, change: { text?: string; done?: boolean }) {
      const { done } = change;
      const text = change.text && wellFormed(change.text);
      const set = { id, done, ...(text && { text, userId }) };
      const [changed] = await db.update(webTodos).set(set).where(one(channelKey, id)).returning(fields).catch(rethrow);
      if (changed || !text) return changed ?? "missing";
      if ((await db.$count(webTodos, of(channelKey)).catch(rethrow)) >= MAX_TODOS) return "full";
      await db.insert(webTodos).values({ channelKey, id, userId, text, done }).onConflictDoNothing().catch(rethrow);
      return { id, text, done: done ?? false };
    },

    async remove(channelKey: string, id: string): Promise<void> {
      await db.delete(webTodos).where(one(channelKey, id)).catch(rethrow);
    },
  };
}
