/** What the agent answers when it has nothing to say. It is never shown. */
export const SILENCE = "[no reply]";

/** Models dress the token up, or give a short reason before it. Text shorter than this may yet turn out to be that. */
export const SILENCE_WITHIN_CHARS = 120;

const TOKEN = /[`*_"]{0,3}\[no reply\][`*_".]{0,4}/gi;

export const withoutSilence = (text: string): string => text.replace(TOKEN, "");

export const isSilence = (text: string): boolean =>
  text.length <= SILENCE_WITHIN_CHARS && withoutSilence(text) !== text;
