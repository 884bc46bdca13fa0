// The parts of the Workers runtime that are used here. Cloudflare's own types are global, and would clash with Node's.

/** A Worker's `env`: its variables, secrets and bindings. */
export type Bindings = object;

export interface ExecutionContext {
  waitUntil(work: Promise<unknown>): void;
}

export interface ObjectStorage {
  kv: { get<T>(key: string): T | undefined; put(key: string, value: unknown): void };
  getAlarm(): Promise<number | null>;
  setAlarm(at: number): Promise<void>;
  deleteAll(): Promise<void>;
}

export interface ObjectState extends ExecutionContext {
  storage: ObjectStorage;
}

export interface ObjectNamespace {
  getByName(name: string): { fetch(input: string | Request, init?: RequestInit): Promise<Response> };
}

export interface DurableObject {
  fetch(request: Request): Promise<Response>;
  alarm(): Promise<void>;
}

export type ObjectClass = new (state: ObjectState, env: Bindings) => DurableObject;
