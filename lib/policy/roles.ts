import type { Platform } from "../config/platforms.ts";
import type { Log } from "../contract/host.ts";
import type { Author } from "../contract/message.ts";

/** Someone who asked a while ago may have lost a role since. When in doubt they have none. */
export async function withRolesOfToday(
  platform: Platform | undefined,
  author: Author,
  workspaceId: string,
  log: Log,
): Promise<Author> {
  const directory = platform?.adapter.directory;
  if (!author.roles || !directory?.memberships) return author;
  const search = { among: [workspaceId], earlierRoles: author.roles };
  const [found] = await directory.memberships(author.userId, search).catch((error: unknown) => {
    log.warn("A person's roles could not be read", { error });
    return [];
  });
  return { ...author, roles: found?.roles ?? [] };
}
