import { wordsOf } from "../../commands/parse.ts";
import type { Message } from "../../contract/message.ts";

const MAX_ACKNOWLEDGEMENT_CHARS = 80;

/** One that is missing costs a model call, so the list holds only what can ask for nothing. */
const PHRASES = `ok+ okay okey k kk alright all_right sure yes yep yup yeah right true agreed exactly indeed same +1 ack noted
  got_it gotcha understood i_see will_do on_it roger sounds_good looks_good makes_sense works_for_me sgtm lgtm fine good
  great cool nice perfect awesome excellent brilliant thanks thank_you thx ty tysm cheers many a_lot so_much all everyone
  np no_problem no_worries youre_welcome lol ha(?:ha)+ he(?:he)+ ah oh wow
  danke alles_klar genau merci daccord gracias vale grazie obrigad[oa] valeu bedankt tack спасибо ок хорошо
  好的 收到 谢谢 了解 了解です ありがとう ありがとうございます 감사합니다`;

const ONLY_PHRASES = new RegExp(
  `^(?:(?:${PHRASES.split(/\s+/).join("|").replaceAll("_", " ").replace("+1", "\\+1")}) )+$`,
);
const ASKS = /[?？؟¿❓❔]|:(grey_)?question:/;
/** Slack and Discord write them as codes. */
const EMOJI = /\p{Extended_Pictographic}|<a?:\w+:\d+>|:[\w+-]+:/u;
const MENTIONS_AND_EMOJI = new RegExp(`<@[^>]*>|@\\S+|${EMOJI.source}`, "gu");

/** "ok", "thanks!" or a thumb, and nothing else. */
export function isAcknowledgement(message: Message): boolean {
  const text = wordsOf(message).trim().toLowerCase();
  const hasMore = message.attachments.length > 0 || message.quotes.some(({ kind }) => kind !== "reply");
  if (message.author.isBot || hasMore || !text || text.length > MAX_ACKNOWLEDGEMENT_CHARS || ASKS.test(text))
    return false;
  const words =
    text
      .replace(MENTIONS_AND_EMOJI, " ")
      .replace(/['’]/g, "")
      .match(/\+?[\p{L}\p{N}]+/gu) ?? [];
  if (!words.length) return EMOJI.test(text);
  return ONLY_PHRASES.test(words.map((word) => `${word} `).join(""));
}

const withoutCode = (text: string) => text.replace(/```[\s\S]*?```|`[^`\n]*`/g, "");

/** Not only at its end, as choices and sources may follow. The mark in a link has more right behind it. */
export const asksQuestion = (answer: string): boolean => /\?(?![\w=&%])|[？؟]/.test(withoutCode(answer));

/** To which "ok" may mean "do it". */
export const makesOffer = (answer: string): boolean =>
  /\b(let me know|tell me|if you(['’]d| would)? (like|want|prefer)|say the word|confirm|reply with)\b/i.test(answer);
