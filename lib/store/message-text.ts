import { eq } from "drizzle-orm";
import { type Database, rethrow } from "./postgres/index.ts";
import { messages } from "./tables/core.ts";

/** All of a message that the history holds only the start of. */
export async function messageText(db: Database, key: string): Promise<string | undefined> {
  const [row] = await db.select({ text: messages.text }).from(messages).where(eq(messages.key, key)).catch(rethrow);
  return row?.text;
}
