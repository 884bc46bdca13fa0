import type { Person } from "../../lib/contract/directory.ts";
import { unlessRefused } from "../../lib/contract/errors.ts";
import type { Message } from "../../lib/contract/message.ts";
import { teamsOf } from "./directory.ts";
import { wordsOf } from "./members.ts";
import type { Workspace } from "./workspace.ts";

export async function people(
  { directory }: Workspace,
  question: Message,
  wanted: string,
  limit: number,
): Promise<Person[]> {
  const teams = await directory.teamsToList(question);
  async function byName(): Promise<string[]> {
    const words = wordsOf(wanted);
    // Chinese and Japanese names have no spaces.
    const starts = words.map((word) => (/[\p{sc=Han}\p{sc=Hang}]/u.test(word) ? word : ` ${word}`));
    const all = (await Promise.all(teams.map(directory.membersOf))).flat();
    const found = all.filter(({ names }) => words.length && starts.every((start) => names.includes(start)));
    const whole = found.filter(({ names }) => words.every((word) => names.includes(` ${word} `)));
    return [...new Set([...whole, ...found].map(({ id }) => id))].slice(0, limit);
  }
  const ids = /^[UW](?=.*\d)[A-Z\d]{2,}$/.test(wanted) ? [wanted] : await byName();
  const users = await Promise.all(ids.map((id) => directory.profileOf(id).catch(unlessRefused)));
  // One token may know the people of other workspaces, and of organisations that share a channel.
  const own = teams.map((team) => team || question.workspaceId);
  return users.flatMap((user) => {
    if (!user?.id || user.deleted || !teamsOf(user).some((team) => own.includes(team))) return [];
    const { profile = {} } = user;
    return {
      userId: user.id,
      name: profile.display_name || profile.real_name || user.name,
      fullName: profile.real_name || undefined,
      handle: user.name,
      title: profile.title || undefined,
      status: profile.status_text || undefined,
      timeZone: user.tz,
      isBot: user.is_bot || undefined,
      isGuest: user.is_restricted || user.is_ultra_restricted || undefined,
    };
  });
}
