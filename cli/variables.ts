import { existsSync } from "node:fs";
import { loadEnvFile } from "../lib/hosts/node/text-file.ts";
import { CommandError } from "./failure.ts";

const STORE_VARIABLE = /^(DATABASE_URL|NEON_FETCH_ENDPOINT|REDIS_URL|(UPSTASH_REDIS_REST|KV_REST_API)_(URL|TOKEN))$/;

export const DOTENV_ARG = {
  dotenv: { type: "string", valueHint: "file", description: "Read this file in place of .env" },
} as const;

export const STORE_ARGS = {
  ...DOTENV_ARG,
  embedded: { type: "boolean", description: "Use development's embedded stores, whichever the variables name" },
} as const;

export interface VariableArgs {
  dotenv?: string | undefined;
  embedded?: boolean | undefined;
}

export function assertExists(file: string): void {
  if (!existsSync(file)) throw new CommandError(`There is no file ${file}.`, "usage");
}

export function loadVariables({ dotenv, embedded }: VariableArgs): void {
  if (dotenv) assertExists(dotenv);
  loadEnvFile(dotenv);
  if (!embedded) return;
  for (const name of Object.keys(process.env).filter((it) => STORE_VARIABLE.test(it))) delete process.env[name];
  Object.assign(process.env, { NODE_ENV: "development", EMBEDDED_STORES: "true" });
}

/** Variables that name no database and no mode are a developer's, who runs `threadline dev` on them. */
export function assumeDevelopment(): void {
  const { DATABASE_URL, EMBEDDED_STORES, NODE_ENV } = process.env;
  if (![DATABASE_URL, EMBEDDED_STORES, NODE_ENV].some((value) => value?.trim())) process.env.NODE_ENV = "development";
}
