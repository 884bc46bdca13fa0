import { wordsOf } from "../../commands/parse.ts";
import type { Message } from "../../contract/message.ts";

const MAX_ACKNOWLEDGEMENT_CHARS = 80;

/** These can neither ask for anything nor change what was asked. */
const COURTESIES = `ok+ okay okey k kk alright all_right +1 ack noted got_it gotcha understood roger sounds_good looks_good sgtm lgtm
  good great cool nice perfect awesome excellent brilliant thanks thank_you thx ty tysm cheers many a_lot so_much
  danke alles_klar merci daccord gracias vale grazie obrigad[oa] valeu bedankt tack спасибо ок хорошо
  好的 收到 谢谢 了解 了解です ありがとう ありがとうございます 감사합니다`;

/** One that is missing costs a model call, so the list holds only what can ask for nothing. */
const PHRASES = `${COURTESIES} sure yes yep yup yeah right true agreed exactly indeed same i_see will_do on_it makes_sense
  works_for_me fine all everyone np no_problem no_worries youre_welcome lol ha(?:ha)+ he(?:he)+ ah oh wow genau`;

const only = (phrases: string) =>
  new RegExp(`^(?:(?:${phrases.split(/\s+/).join("|").replaceAll("_", " ").replace("+1", "\\+1")}) )+$`);
const [ONLY_COURTESIES, ONLY_PHRASES] = [only(COURTESIES), only(PHRASES)];
const KIND_EMOJI = /👍|🙏|👌|🙂|😊|❤|:(\+1|thumbsup|pray|ok_hand|slightly_smiling_face|blush|heart|skin-tone-\d):/gu;
const ASKS = /[?？؟¿❓❔]|:(grey_)?question:/;
/** Slack and Discord write them as codes. */
const EMOJI = /\p{Extended_Pictographic}|<a?:\w+:\d+>|:[\w+-]+:/u;
const MENTIONS_AND_EMOJI = new RegExp(`<@[^>]*>|@\\S+|${EMOJI.source}`, "gu");

function consistsOf(phrases: RegExp, message: Message): boolean {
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
  return phrases.test(words.map((word) => `${word} `).join(""));
}

/** "ok", "thanks!" or a thumb, and nothing else. */
export const isAcknowledgement = (message: Message): boolean => consistsOf(ONLY_PHRASES, message);

/** An acknowledgement that cannot be meant as a correction, as "all", "oh", a stop sign or someone's name can. */
export const isCourtesy = (message: Message): boolean =>
  consistsOf(ONLY_COURTESIES, message) && wordsOf(message).replace(KIND_EMOJI, "").search(MENTIONS_AND_EMOJI) < 0;

/** One sentence, and that a question. */
export const onlyAsks = (message: Message): boolean => /^[^.!?。！？؟\n]+[?？؟]+$/.test(wordsOf(message).trim());

const withoutCode = (text: string) => text.replace(/```[\s\S]*?```|`[^`\n]*`/g, "");

/** Not only at its end, as choices and sources may follow. The mark in a link has more right behind it. */
export const asksQuestion = (answer: string): boolean => /\?(?![\w=&%])|[？؟]/.test(withoutCode(answer));

/** To which "ok" may mean "do it". */
export const makesOffer = (answer: string): boolean =>
  /\b(let me know|tell me|if you(['’]d| would)? (like|want|prefer)|say the word|confirm|reply with)\b/i.test(answer);
