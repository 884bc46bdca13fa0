import type { Result, SlackApi } from "./api.ts";

/** Slack allows about 20 pages a minute, and has no search for a bot. */
const MAX_PAGES = 20;
const PAGE_SIZE = 1000;

type Member = NonNullable<Result<"users.list">["members"]>[number];

export const wordsOf = (text: string) =>
  text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\u0300-\u036f]/g, "")
    .split(/[^\p{L}\p{M}\p{N}]+/u)
    .filter(Boolean);

const namesOf = ({ name, profile }: Member) => [profile?.display_name, profile?.real_name, name].join(" ");

/** Only ids and names, as it is kept for a while. */
export async function listMembers(api: SlackApi, team: string) {
  const members: { id: string; names: string }[] = [];
  for (let cursor: string | undefined, pages = 0; pages < MAX_PAGES; pages++) {
    const page = await api.call("users.list", { limit: PAGE_SIZE, cursor, team_id: team || undefined });
    for (const member of page.members ?? [])
      if (member.id && !member.deleted)
        members.push({ id: member.id, names: ` ${wordsOf(namesOf(member)).join(" ")} ` });
    cursor = page.response_metadata?.next_cursor;
    if (!cursor) break;
  }
  return members;
}
