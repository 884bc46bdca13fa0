const numberFormat = (options: Intl.NumberFormatOptions) => new Intl.NumberFormat(undefined, options).format;
export const dateFormat = (options: Intl.DateTimeFormatOptions) => new Intl.DateTimeFormat(undefined, options).format;

export const count = numberFormat({});
export const compact = numberFormat({ notation: "compact", maximumSignificantDigits: 3 });
export const percent = numberFormat({ style: "percent", maximumFractionDigits: 1 });

const cents = numberFormat({ style: "currency", currency: "USD" });
const fractions = numberFormat({ style: "currency", currency: "USD", maximumSignificantDigits: 2 });
export const money = (usd: number) => (usd > 0 && usd < 0.01 ? fractions : cents)(usd);

const rounded = numberFormat({ maximumFractionDigits: 1 });
export function duration(ms: number): string {
  if (ms < 999.5) return `${Math.max(0, Math.round(ms))} ms`;
  if (ms < 120_000) return `${rounded(ms / 1000)} s`;
  return ms < 7_200_000 ? `${rounded(ms / 60_000)} min` : `${rounded(ms / 3_600_000)} h`;
}

export const moment = dateFormat({ month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });
export const exactMoment = dateFormat({ dateStyle: "medium", timeStyle: "long" });

export const sentenceCase = (words: string) => words.charAt(0).toUpperCase() + words.slice(1);
