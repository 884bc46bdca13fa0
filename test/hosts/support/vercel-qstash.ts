import { createHash, createHmac, randomUUID } from "node:crypto";
import { fakeServer, listenOnLoopback } from "../../support/serve-fakes.ts";

const PUBLISH = "/v2/publish/";
const FORWARD = "upstash-forward-";
const RETRY_AFTER_MS = [12_000, 148_000, 1_808_000];

const encode = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");

/** The value of `Upstash-Signature`. */
export function signLikeQStash(key, url, body, issuedAt = Date.now()) {
  const iat = Math.floor(issuedAt / 1000);
  const hash = `${createHash("sha256").update(body).digest("base64url")}=`;
  const claims = { iss: "Upstash", sub: url, iat, nbf: iat, exp: iat + 300, jti: randomUUID(), body: hash };
  const signed = `${encode({ alg: "HS256", typ: "JWT" })}.${encode(claims)}`;
  return `${signed}.${createHmac("sha256", key).update(signed).digest("base64url")}`;
}

export async function serveOnLoopback(fetch) {
  const server = fakeServer(fetch);
  return { url: await listenOnLoopback(server), close: () => server.close().closeAllConnections() };
}

/** Delivers what was published to it, and nothing else. */
export async function serveQStash() {
  const [token, currentKey, nextKey] = [randomUUID(), randomUUID(), randomUUID()];
  const timers = new Set();
  let isClosed = false;
  const later = (ms, work) => isClosed || timers.add(setTimeout(work, Math.max(0, ms)));

  async function deliver(message, failures = 0) {
    const { url, body } = message;
    const headers = { ...message.headers, "upstash-signature": signLikeQStash(currentKey, url, body) };
    const response = await fetch(url, { method: "POST", headers, body }).catch(() => undefined);
    await response?.text().catch(() => {});
    message.statuses.push(response?.status);
    if (!response?.ok && RETRY_AFTER_MS[failures])
      later(RETRY_AFTER_MS[failures], () => deliver(message, failures + 1));
  }

  const server = await serveOnLoopback(async (request) => {
    if (qstash.fault === "hang") await new Promise(() => {});
    if (qstash.fault) return Response.json({ error: "daily ratelimit exceeded" }, { status: qstash.fault });
    if (request.headers.get("authorization") !== `Bearer ${token}`)
      return Response.json({ error: "invalid token" }, { status: 401 });
    const body = await request.text();
    const id = request.headers.get("upstash-deduplication-id");
    if (id && qstash.messages.some((message) => message.id === id))
      return Response.json({ deduplicated: true }, { status: 202 });

    const forwarded = [...request.headers].filter(([name]) => name.startsWith(FORWARD));
    const message = {
      id,
      body,
      url: request.url.split(PUBLISH)[1],
      headers: Object.fromEntries(forwarded.map(([name, value]) => [name.slice(FORWARD.length), value])),
      notBefore: Number(request.headers.get("upstash-not-before")) * 1000,
      statuses: [],
    };
    qstash.messages.push(message);
    later(message.notBefore - Date.now(), () => deliver(message));
    return Response.json({ messageId: randomUUID() }, { status: 201 });
  });

  const qstash = {
    env: {
      QSTASH_URL: server.url,
      QSTASH_TOKEN: token,
      QSTASH_CURRENT_SIGNING_KEY: currentKey,
      QSTASH_NEXT_SIGNING_KEY: nextKey,
    },
    /** Those that were accepted, without duplicates. */
    messages: [],
    /** A status with which to refuse every message, or "hang". */
    fault: undefined,
    close() {
      isClosed = true;
      for (const timer of timers) clearTimeout(timer);
      server.close();
    },
  };
  return qstash;
}
