import type { Bot } from "../bot.ts";
import type { Trigger, TriggerEvent } from "../config/triggers.ts";
import type { Host } from "../contract/host.ts";
import { ScheduleRefusal } from "../contract/schedules.ts";
import { isSameSecret } from "../support/crypto.ts";
import { readJson } from "../support/parse.ts";
import { within } from "../support/time.ts";

// What outside systems post without `ADMIN_TOKEN`: the results of jobs, and the events of triggers.

/** For each of a trigger's own functions. */
const WITHIN_MS = 5000;
const JSON_TYPE = /^application\/([\w.-]+\+)?json\s*(;|$)/i;

const refuse = (status: number, error: string, headers?: HeadersInit) =>
  Response.json({ error }, { status, ...(headers && { headers }) });

/** Returns a refusal for what is not text. */
async function eventOf(request: Request): Promise<TriggerEvent | Response> {
  const bytes = await request.arrayBuffer();
  try {
    const body = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
    return { headers: request.headers, body, json: readJson(body.trim()) };
  } catch {
    return refuse(400, "The body must be JSON or text, in UTF-8 and not compressed.");
  }
}

const malformed = ({ headers, body, json }: TriggerEvent) =>
  json === undefined && body.trim() && JSON_TYPE.test(headers.get("content-type") ?? "")
    ? refuse(400, "The body is not valid JSON, though its Content-Type says so.")
    : undefined;

/** A body that is refused does not spend the address. */
export async function serveJob({ jobs }: Bot, host: Host, token: string, request: Request): Promise<Response> {
  if (request.method !== "POST") return refuse(405, "POST the job's result to this address.", { allow: "POST" });
  const event = await eventOf(request);
  if (event instanceof Response) return event;
  const outcome = malformed(event) ?? (await jobs.finish(token, event.body.trim(), host));
  if (outcome instanceof Response) return outcome;
  if (outcome === "taken") return Response.json({ ok: true }, { status: 202 });
  return outcome === "spent"
    ? refuse(410, "This job has ended: it has its result already, timed out or was withdrawn.")
    : refuse(404, "There is no such job.");
}

const own = <T>(what: string, call: () => T) => within(WITHIN_MS, what, (async () => call())());

/** Libraries throw on a wrong signature, so that is a refusal too. */
async function whyUnwelcome({ log }: Bot, name: string, trigger: Trigger, event: TriggerEvent) {
  const secret = trigger.secret?.trim();
  // A variable that is missing must not take one of two checks away.
  if (!secret && ("secret" in trigger || !trigger.verify))
    return refuse(404, "This trigger is off, as its secret is not set.");
  const [, bearer = ""] = /^Bearer +(.*)$/i.exec(event.headers.get("authorization") ?? "") ?? [];
  if (secret && !isSameSecret(bearer, secret))
    return refuse(401, "The secret is wrong. Send it as the bearer token.", { "www-authenticate": "Bearer" });
  if (!trigger.verify) return undefined;
  const verdict = await own("verify", () => trigger.verify?.(event)).catch((error: unknown) =>
    log.warn("A trigger's verify function failed", { trigger: name, error }),
  );
  return verdict === true ? undefined : refuse(401, "The signature is wrong.");
}

async function fire(bot: Bot, host: Host, name: string, trigger: Trigger, event: TriggerEvent): Promise<Response> {
  const { title, idempotencyKey } = trigger;
  let key: unknown;
  try {
    key = await own("idempotencyKey", () => idempotencyKey?.(event));
    if (typeof key === "object" && key) throw new TypeError("idempotencyKey must return a string or a number.");
  } catch (error) {
    bot.log.error("A trigger's idempotencyKey function failed", { trigger: name, error });
    return refuse(400, "The trigger cannot read the event's key from this body.");
  }
  // An alert is worth more than its heading.
  const heading = await own("title", () => (typeof title === "function" ? title(event) : title)).catch(
    (error: unknown) => bot.log.error("A trigger's title function failed", { trigger: name, error }),
  );
  const firing = {
    payload: event.body.trim(),
    title: typeof heading === "string" ? heading : undefined,
    key: String(key ?? "") || event.headers.get("idempotency-key") || undefined,
  };
  const fired = await (await bot.schedules.triggers()).fire(name, trigger, firing, host);
  if (!fired.exhausted) return Response.json(fired, { status: fired.isRepeat ? 200 : 202 });
  const seconds = Math.max(1, Math.ceil((fired.exhausted.until - Date.now()) / 1000));
  bot.alerts.send("budget", `The trigger ${name} has reached its limit on messages, so its events are refused.`, host);
  return refuse(429, `This trigger has reached its limit. Try again in ${seconds} s.`, {
    "retry-after": String(seconds),
  });
}

/** `isTrusted` is for the playground and the testing kit, which hold no sender's credentials. */
export async function serveTrigger(bot: Bot, host: Host, name: string, request: Request, isTrusted = false) {
  const trigger = bot.settings.triggers.get(name);
  if (!trigger) return refuse(404, "There is no such trigger.");
  if (request.method !== "POST") return refuse(405, "POST the event to this address.", { allow: "POST" });
  const event = await eventOf(request);
  if (event instanceof Response) return event;
  const refusal = (isTrusted ? undefined : await whyUnwelcome(bot, name, trigger, event)) ?? malformed(event);
  const response =
    refusal ??
    (await fire(bot, host, name, trigger, event).catch((error: unknown) => {
      if (!(error instanceof ScheduleRefusal)) throw error;
      if (error.status === 422)
        bot.alerts.send("undeliverable", `The trigger ${name} is refused. ${error.message}`, host);
      return refuse(error.status, error.message);
    }));
  if (!response.ok) bot.log.warn("An event was refused", { trigger: name, status: response.status });
  return response;
}
