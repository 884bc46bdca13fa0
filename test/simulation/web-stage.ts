import { web } from "../../adapters/web/index.ts";
import type { Seen, Stage } from "./stage.ts";
import { ORIGIN } from "./wire.ts";

const CHANNELS = `${ORIGIN}/api/web/workspaces/main/channels`;
const GENERAL = `${CHANNELS}/general`;
const authenticate = () => ({ userId: "asker", name: "Asker", workspaceId: "main" });
const VERDICTS = { approved: "Approved", denied: "Denied", expired: "Expired", cancelled: "Withdrawn", open: "" };

const JOB_STATES = {
  open: "Waiting for",
  answered: "Its result has come",
  expired: "Timed out",
  cancelled: "Withdrawn",
};

const cardText = ({ input, status }) => `${JSON.stringify(input)} ${VERDICTS[status]}`;

/** A reply is one entry, which the page shows as its steps, its cards and its closing text. */
function seen({ id, position, text, status, parts = [] }, offered: Set<string>): Seen[] {
  const pieces = parts.flatMap((part) => {
    if (part.type === "confirmation")
      return { text: cardText(part), hasButtons: part.status === "open", hadButtons: offered.has(part.requestId) };
    if (part.type === "job") return { text: `${part.title} ${JOB_STATES[part.status]}` };
    return part.type === "chain" ? part.steps.filter(({ type }) => type === "text") : [];
  });
  const isOpen = status === "pending" || status === "streaming";
  return [...pieces, { text }].map((piece) => ({
    id,
    order: position,
    isOpen,
    hasButtons: false,
    hadButtons: false,
    ...piece,
  }));
}

/** Web chat, through its API. The client sends a message again, under the same id, until it is taken. */
export function createWebStage(run): Stage {
  const known = new Set();
  let tellOfCard: Parameters<Stage["onCard"]>[0];
  let sent = 0;

  function post(path: string, fields: object) {
    const clientId = `c${++sent}`;
    const init = { method: "POST", body: JSON.stringify({ clientId, ...fields }) };
    const requests = async () => [new Request(`${GENERAL}/${path}`, init)];
    return { id: `asker~${clientId}`, requests, retriesMs: [1000, 4000, 15_000], withinMs: 15_000 };
  }

  async function get(url: string) {
    const response = await run.fleet.send(new Request(url));
    if (!response.ok) throw new Error(`GET ${url} gave ${response.status}`);
    return response.json();
  }

  return {
    name: "web",
    env: {},
    adapter: () => web({ authenticate }),
    kinds: ["channel"],
    pageChars: 2000,
    lateWrites: [],
    prepare: () => get(CHANNELS),
    write: ({ kind }, text) => (kind === "stop" ? post("stop", {}) : post("messages", { text })),
    onCard(listener) {
      tellOfCard = listener;
    },
    onQuery(name, [input]) {
      for (const part of (name === "put_entry" && JSON.parse(input).body?.parts) || []) {
        if (part.type !== "confirmation" || part.status !== "open" || known.has(part.requestId)) continue;
        known.add(part.requestId);
        tellOfCard(cardText(part), ({ approves }) => post(`requests/${part.requestId}`, { approve: approves }));
      }
    },
    read: async () =>
      (await get(GENERAL)).entries.filter(({ kind }) => kind !== "message").flatMap((entry) => seen(entry, known)),
  };
}
