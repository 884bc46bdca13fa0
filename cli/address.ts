import { CommandError } from "./failure.ts";

/** The value of `--url` as what comes before `/api`. */
export function botAddress(given: string): string {
  const url = URL.parse(given);
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) {
    return url.origin + url.pathname.replace(/\/+$/, "");
  }
  throw new CommandError("--url must be an address such as https://bot.example.com.", "usage");
}

export const isLoopback = (url: string): boolean => /^(localhost|127(\.\d+){3}|\[::1\])$/.test(new URL(url).hostname);

/** Whether what is sent there crosses a network unencrypted. */
export const isInTheClear = (url: string): boolean => new URL(url).protocol !== "https:" && !isLoopback(url);

export const webhookUrl = (address: string, adapter: string): string =>
  `${address}/api/webhooks/${encodeURIComponent(adapter)}`;
