// The set-up's questions, and the pages that it opens.
import { CommandError } from "../failure.ts";
import { ask } from "../prompts.ts";
import { note } from "../terminal.ts";

const CTRL_C = 3;

export const choose = <Value extends string>(message: string, labels: Record<Value, string>, initialValue?: string) =>
  ask(({ select }, where) => {
    const options = Object.entries<string>(labels).map(([value, label]) => ({ value, label }));
    return select<string>({ message, options, initialValue, ...where });
  }) as Promise<Value>;

export async function askWord(message: string, suggested: string | undefined): Promise<string> {
  const validate = (typed = "") => (/^\S+$/.test(typed.trim() || (suggested ?? "")) ? undefined : "Give one word.");
  const typed = await ask(({ text }, where) =>
    text({ message, placeholder: suggested, defaultValue: suggested, validate, ...where }),
  );
  return typed?.trim() || (suggested ?? "");
}

/** People copy a whole line of an example, or of another .env. */
const bare = (pasted = "") =>
  pasted
    .trim()
    .replace(/^(export +)?[A-Z_]+_(KEY|TOKEN)=|^(Bot|Bearer) +/, "")
    .replace(/^(["'`])(.*)\1$/, "$2");

/** Shows nothing of what is pasted. Enter alone gives `orElse`, if there is one. */
export async function askSecret(message: string, { prefix = "", orElse }: { prefix?: string; orElse?: string } = {}) {
  function validate(pasted?: string) {
    const secret = bare(pasted);
    if (!secret) return orElse === undefined ? "Paste it, or press Ctrl-C to go on another time." : undefined;
    if (/[^!-~]/.test(secret)) return "That has spaces or other marks in it. Copy just the value.";
    return secret.startsWith(prefix) ? undefined : `That is another value. This one starts with ${prefix}`;
  }
  const hinted = orElse ? `${message} (Enter keeps the last one)` : message;
  const pasted = await ask(({ password }, where) =>
    password({ message: hinted, validate, clearOnError: true, ...where }),
  );
  return bare(pasted) || (orElse ?? "");
}

/** Between two questions the terminal would show a secret that is pasted early, or twice. */
export async function withoutEcho<T>(work: Promise<T>): Promise<T> {
  const { promise: cancelled, reject } = Promise.withResolvers<never>();
  const onKeys = (keys: Buffer) => keys.includes(CTRL_C) && reject(new CommandError("Cancelled.", "cancelled"));
  process.stdin.setRawMode(true).on("data", onKeys).resume();
  try {
    return await Promise.race([work, cancelled]);
  } finally {
    process.stdin.off("data", onKeys).setRawMode(false).pause();
  }
}

function hasBrowser(): boolean {
  const { BROWSER, DISPLAY, WAYLAND_DISPLAY, WSL_DISTRO_NAME, SSH_CONNECTION } = process.env;
  if (BROWSER) return BROWSER !== "none";
  return !SSH_CONNECTION && (process.platform !== "linux" || Boolean(DISPLAY || WAYLAND_DISPLAY || WSL_DISTRO_NAME));
}

/** The address is always printed, as nothing tells whether a browser has shown it. */
export async function sendTo({ opens }: { opens: boolean }, page: string | undefined, task: string): Promise<void> {
  await note(page ? `\n${page}\n\n${task}` : `\n${task}`);
  if (!page || !opens || !hasBrowser()) return;
  const { default: open } = await import("open");
  (await open(page).catch(() => undefined))?.on("error", () => {});
}
