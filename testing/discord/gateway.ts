import type {
  APIGatewayBotInfo,
  GatewayCloseCodes,
  GatewayIdentifyData,
  GatewayResumeData,
} from "discord-api-types/v10";
import { INTENT, OP, type Some } from "../../adapters/discord/protocol.ts";
import { readJson } from "../../lib/support/parse.ts";
import { type Fields, isFields, randomHex, type Unchecked } from "../platform/values.ts";
import { guildCreateEvent, readyEvent, visibleTo } from "./gateway-events.ts";
import type { Guild } from "./guild.ts";

const Close = {
  UnknownOpcode: 4001,
  DecodeError: 4002,
  AuthenticationFailed: 4004,
  AlreadyAuthenticated: 4005,
  InvalidSeq: 4007,
  SessionTimedOut: 4009,
  InvalidAPIVersion: 4012,
  InvalidIntents: 4013,
  DisallowedIntents: 4014,
} satisfies Some<typeof GatewayCloseCodes>;
const ENDS_SESSION = [1000, 1001, Close.InvalidSeq, Close.SessionTimedOut];
const RESUME_PATH = "/resume";
const MAX_PAYLOAD_BYTES = 4096;
const MAX_INTENTS = 2 ** 26;
const DAILY_IDENTIFIES = 1000;
const DAY_MS = 24 * 3_600_000;

/** The server's end of a WebSocket, over any transport. */
export interface GatewaySocket {
  /** The address that the client asked for. Its path and query are enough. */
  url: string;
  send(text: string): void;
  /** Without a code, the connection is cut with no closing handshake. */
  close(code?: number): void;
}

/** What the transport calls as the client acts. */
export interface GatewayConnection {
  receive(text: string): void;
  closed(code: number): void;
}

interface Session {
  intents: number;
  /** Every dispatch so far. The first has the sequence number 1. */
  events: Fields[];
  socket?: GatewaySocket | undefined;
}

/** Discord's gateway, as strict with a client as the real one is documented to be. */
export class FakeGateway {
  /** What `GET /gateway/bot` gives out. */
  url = "ws://127.0.0.1:1";
  heartbeatIntervalMs = 41_250;
  /** An identify that follows another sooner than this gets an invalid session. */
  identifyIntervalMs = 5000;
  /** The day's identifies that are left, and when they are renewed. */
  budget = { remaining: DAILY_IDENTIFIES, resetsAt: Date.now() + DAY_MS };
  /** Answers every identify with this close code. */
  refuseWith: number | undefined;
  /** Sends nothing at all, like a connection that died unnoticed. */
  isSilent = false;
  /** How many were sent, refused ones included. */
  identifies = 0;
  resumes = 0;
  /** Every payload that clients sent, and every code with which one closed its socket. */
  readonly received: Fields[] = [];
  readonly closeCodes: number[] = [];

  readonly #guild: Guild;
  readonly #sockets = new Map<GatewaySocket, string | undefined>();
  readonly #sessions = new Map<string, Session>();
  #isDown = false;
  #identifiedAt = Number.NEGATIVE_INFINITY;

  constructor(guild: Guild) {
    this.#guild = guild;
  }

  /** How many sockets have a session. */
  get connections(): number {
    return [...this.#sessions.values()].filter((session) => session.socket).length;
  }

  accept(socket: GatewaySocket): GatewayConnection {
    const query = new URL(socket.url, this.url).searchParams;
    this.#sockets.set(socket, undefined);
    if (this.#isDown) this.#close(socket);
    else if (query.get("v") !== "10" || query.get("encoding") !== "json") this.#close(socket, Close.InvalidAPIVersion);
    else this.#send(socket, { op: OP.Hello, d: { heartbeat_interval: this.heartbeatIntervalMs } });
    return {
      receive: (text) => {
        if (this.#sockets.has(socket)) this.#receive(socket, text);
      },
      closed: (code) => {
        if (this.#sockets.has(socket)) this.closeCodes.push(code);
        this.#detach(socket, code);
      },
    };
  }

  /** Closes every socket with this code, or cuts it without one. */
  drop(code?: number): void {
    for (const socket of this.#sockets.keys()) this.#close(socket, code);
  }

  /** While it is down, new connections are refused. Sessions go on collecting events. */
  setDown(isDown: boolean): void {
    this.#isDown = isDown;
  }

  /** Makes every session too old to resume. A socket that still holds one is told so. */
  forgetSessions(): void {
    for (const { socket } of this.#sessions.values())
      if (socket) this.#send(socket, { op: OP.InvalidSession, d: false });
    this.#sessions.clear();
  }

  /** The switch in the developer portal. It holds for the REST API too. */
  allowMessageContent(isAllowed: boolean): void {
    this.#guild.allowsMessageContent = isAllowed;
  }

  /** As for an app with no Interactions Endpoint URL: commands and clicks come over the socket from now on. */
  carryInteractions(): void {
    this.#guild.hasInteractionsEndpoint = false;
  }

  /** Sends a payload, or raw text, to every socket. */
  broadcast(payload: Fields | string): void {
    for (const socket of this.#sockets.keys()) this.#send(socket, payload);
  }

  /** Adds an event to every session whose intents cover it. */
  dispatch(name: string, data: Fields): void {
    for (const session of this.#sessions.values()) this.#dispatchTo(session, name, data);
  }

  /** The body of `GET /gateway/bot`. */
  describe(): Fields {
    const { remaining, resetsAt } = this.#currentBudget();
    const limit = { total: DAILY_IDENTIFIES, remaining, reset_after: resetsAt - Date.now(), max_concurrency: 1 };
    return { url: this.url, shards: 1, session_start_limit: limit } satisfies APIGatewayBotInfo;
  }

  #currentBudget() {
    if (Date.now() >= this.budget.resetsAt)
      this.budget = { remaining: DAILY_IDENTIFIES, resetsAt: Date.now() + DAY_MS };
    return this.budget;
  }

  #receive(socket: GatewaySocket, text: string): void {
    const payload = readJson(text);
    const isTooLong = new TextEncoder().encode(text).length > MAX_PAYLOAD_BYTES;
    const refusal = isFields(payload) && !isTooLong ? this.#obey(socket, payload) : Close.DecodeError;
    if (refusal) this.#close(socket, refusal);
  }

  /** This and the handshakes return the code to close with, if the payload is refused. */
  #obey(socket: GatewaySocket, payload: Fields): number | undefined {
    const { op, d } = payload;
    this.received.push(payload);
    if (op === OP.Heartbeat) {
      return d === null || Number.isInteger(d) ? this.#send(socket, { op: OP.HeartbeatAck }) : Close.DecodeError;
    }
    if (op !== OP.Identify && op !== OP.Resume) return Close.UnknownOpcode;
    if (op === OP.Identify) this.identifies++;
    else this.resumes++;
    if (!isFields(d)) return Close.DecodeError;
    if (this.#sockets.get(socket)) return Close.AlreadyAuthenticated;
    if (d.token !== this.#guild.token) return Close.AuthenticationFailed;
    return op === OP.Identify ? this.#identify(socket, d) : this.#resume(socket, d);
  }

  #identify(socket: GatewaySocket, { intents, properties }: Unchecked<GatewayIdentifyData>): number | undefined {
    // Discord resets the token of a bot that has used up its identifies.
    if (--this.#currentBudget().remaining < 0) return Close.AuthenticationFailed;
    if (this.refuseWith) return this.refuseWith;
    if (!isFields(properties)) return Close.DecodeError;
    if (typeof intents !== "number" || intents < 0 || intents >= MAX_INTENTS) return Close.InvalidIntents;
    if (intents & INTENT.MessageContent && !this.#guild.allowsMessageContent) return Close.DisallowedIntents;
    if (Date.now() - this.#identifiedAt < this.identifyIntervalMs) {
      return this.#send(socket, { op: OP.InvalidSession, d: false });
    }
    this.#identifiedAt = Date.now();
    const id = randomHex(32);
    const session = { intents, events: [], socket };
    this.#sessions.set(id, session);
    this.#sockets.set(socket, id);
    this.#append(session, "READY", readyEvent(this.#guild, id, new URL(RESUME_PATH, this.url).href));
    for (const server of this.#guild.serverIds) {
      this.#dispatchTo(session, "GUILD_CREATE", guildCreateEvent(this.#guild, server));
    }
    return undefined;
  }

  #resume(socket: GatewaySocket, { session_id: id, seq }: Unchecked<GatewayResumeData>): number | undefined {
    const session = this.#sessions.get(String(id));
    if (!session) return this.#send(socket, { op: OP.InvalidSession, d: false });
    if (typeof seq !== "number" || seq < 0 || seq > session.events.length) return Close.InvalidSeq;
    if (session.socket) this.#close(session.socket);
    session.socket = socket;
    this.#sockets.set(socket, String(id));
    for (const event of session.events.slice(seq)) this.#send(socket, event);
    this.#append(session, "RESUMED", {});
    return undefined;
  }

  #dispatchTo(session: Session, name: string, data: Fields): void {
    const visible = visibleTo(session.intents, this.#guild, name, data);
    if (visible) this.#append(session, name, visible);
  }

  #append(session: Session, name: string, data: Fields): void {
    const event = { op: OP.Dispatch, t: name, s: session.events.length + 1, d: data };
    session.events.push(event);
    if (session.socket) this.#send(session.socket, event);
  }

  #send(socket: GatewaySocket, payload: Fields | string): undefined {
    if (this.isSilent) return;
    socket.send(typeof payload === "string" ? payload : JSON.stringify({ t: null, s: null, ...payload }));
  }

  #close(socket: GatewaySocket, code?: number): void {
    // Only a client ends its session by closing normally.
    this.#detach(socket, code && code >= 4000 ? code : undefined);
    socket.close(code);
  }

  #detach(socket: GatewaySocket, code = 0): void {
    const id = this.#sockets.get(socket) ?? "";
    const session = this.#sessions.get(id);
    this.#sockets.delete(socket);
    if (session) session.socket = undefined;
    if (ENDS_SESSION.includes(code)) this.#sessions.delete(id);
  }
}
