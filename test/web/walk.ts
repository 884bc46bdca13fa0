// For the tests that call every route.

export const SECRET = "what-only-its-readers-know";
export const bytes = (text) => new TextEncoder().encode(text);

const QUERIES = { search: `?q=${SECRET}` };

/** A valid body for each route that takes one, so that a refusal is never just about the body. */
const BODIES = {
  "POST chat": { message: "Hello" },
  "POST invites": {},
  "PATCH :workspace": { name: "renamed" },
  "PATCH :user": { role: "member" },
  "POST channels": { name: "new" },
  "PATCH :channel": { name: "renamed" },
  "PUT draft": { text: "changed" },
  "PUT read": { revision: 1 },
  "PUT :reference": { verdict: "good" },
  "PUT :todo": { done: true },
  "POST messages": { clientId: "m", text: "Hello" },
  "POST stop": { clientId: "s" },
  "POST :id": { clientId: "d", approve: true },
  "POST actions": { clientId: "p", actionId: "go" },
  "PATCH :id": { text: "Changed" },
  "POST uploads": { name: "a", mimeType: "", size: 1 },
  "PUT :part": bytes("x".repeat(SECRET.length)),
  "POST transcriptions": bytes("sound"),
};

/** `values` fill the path's parameters, by the word before each. */
export function visit(who, { method, path, body, takes }, values, more = {}) {
  const given = BODIES[`${method} ${path.split("/").at(-1)}`];
  if ((body || takes) && !given) throw new Error(`Add a body for ${method} ${path}.`);
  const filled = path.replace(/(\w+)\/:(\w+)/g, (_, kind) => `${kind}/${encodeURIComponent(values[kind] ?? "none")}`);
  return who.fetch(
    method,
    filled + (QUERIES[path.split("/").at(-1)] ?? ""),
    given && path === "/api/chat" ? { ...given, ...more } : given,
  );
}
