import type { Bot } from "../../config/bot.ts";
import { signInsOf } from "../../tools/mcp/sign-ins.ts";
import { createVault } from "../../store/vault.ts";

/** The two halves of `adapter:id`. An id may hold colons of its own. */
export function partsOf(subject: string): { adapter: string; id: string } {
  const colon = subject.indexOf(":");
  return { adapter: subject.slice(0, colon), id: subject.slice(colon + 1) };
}

export function signInsOfPerson(bot: Bot, person: string) {
  const { adapter, id } = partsOf(person);
  const { stores, environment } = bot.duties.services;
  return signInsOf(createVault(stores.db, bot.id), environment.env, bot.log, `${adapter}/${id}`);
}
