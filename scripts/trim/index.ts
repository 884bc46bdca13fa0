import type { BuildOptions } from "esbuild";
import { SURVEYED_PACKAGES, trimAiSdk } from "./ai-sdk.ts";
import { trimNeon } from "./neon.ts";
import { trimSql } from "./sql.ts";
import { survey } from "./survey.ts";
import { trimUpstash } from "./upstash.ts";

/** The same build without the parts of packages that it cannot reach, which cost size and time at the start. */
export async function trimmed<Options extends BuildOptions>(options: Options): Promise<Options> {
  const uses = await survey(options, ["@upstash/redis", ...SURVEYED_PACKAGES]);
  return { ...options, plugins: [trimAiSdk(uses), trimNeon, trimSql, trimUpstash(uses), ...(options.plugins ?? [])] };
}
