import type { Surroundings } from "../../bot.ts";
import { ConfigError } from "../../contract/errors.ts";
import type { Env } from "../../contract/host.ts";
import type { Images } from "../../files/convert/isolate.ts";
import { type Bucket, r2Store } from "../../store/files/r2.ts";
import type { Bindings, ObjectNamespace } from "./platform.ts";

const CLASSES = { THREADLINE_CONVERSATIONS: "Conversation", THREADLINE_LISTENER: "Listener" };

type Binding = keyof typeof CLASSES;

/** Bindings are left out. Numbers and booleans, which `[vars]` allows, become text. */
function variablesOf(env: Bindings): Env {
  const variables = Object.entries(env).filter(([, value]) => ["string", "number", "boolean"].includes(typeof value));
  return Object.fromEntries(variables.map(([name, value]) => [name, String(value)]));
}

/** Uploads go to the R2 bucket that is bound as `THREADLINE_FILES`, and `THREADLINE_IMAGES` shrinks photos. */
export function surroundingsOf(env: Bindings): Omit<Surroundings, "fetch"> {
  const { THREADLINE_FILES: bucket, THREADLINE_IMAGES: images } = env as {
    THREADLINE_FILES?: Bucket;
    THREADLINE_IMAGES?: Images;
  };
  return {
    env: variablesOf(env),
    drivers: { files: () => bucket && r2Store(bucket) },
    converter: async () => (await import("../../files/convert/isolate.ts")).isolateConverter(images),
  };
}

export function namespaceOf(env: Bindings, binding: Binding): ObjectNamespace {
  const namespace = (env as Partial<Record<Binding, ObjectNamespace>>)[binding];
  if (typeof namespace?.getByName === "function") return namespace;
  throw new ConfigError(
    `The Durable Object binding ${binding} is missing. Add it to wrangler.toml with class_name = "${CLASSES[binding]}".`,
  );
}

/** Takes a new stub each time, as one belongs to its request and stays broken after a failure. */
export async function callObject(namespace: ObjectNamespace, name: string, body: object = {}): Promise<void> {
  const init = { method: "POST", body: JSON.stringify(body) };
  const { status } = await namespace.getByName(name).fetch("http://object/", init);
  if (status !== 200) throw new Error(`The Durable Object answered ${status}`);
}
