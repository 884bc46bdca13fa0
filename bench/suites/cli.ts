import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { compare } from "../measure.ts";
import { withSession } from "../session.ts";
import { httpClient } from "../web-client.ts";

export const cli = withSession(async ({ stage, time, turn, inRoom }) => {
  await inRoom("Slack", turn);
  const reference = stage.ended.lastReference;
  const operator = httpClient(stage.origin, stage.env.ADMIN_TOKEN);
  await compare("The operator's API", 21, {
    why: () =>
      time(async () => {
        const story = await operator.call<{ outcome: string }>("GET", `/api/admin/why?q=${reference}`);
        assert.equal(story.outcome, "answered");
      }),
  });

  const node = (args: string[], expected: RegExp) => async () => {
    const startedAt = performance.now();
    // The doctor ends with a code if it finds a fault, and has still done its work.
    const { stdout, stderr } = await promisify(execFile)(process.execPath, args, { env }).catch((failure) => failure);
    const ms = performance.now() - startedAt;
    assert.match(stdout, expected, `${args.join(" ")} printed:\n${stdout}${stderr}`);
    return { "whole ms": ms };
  };
  const env = { ...stage.env, NODE_OPTIONS: `--import=${import.meta.resolve("../../testing/loopback-only.ts")}` };
  const threadline = (expected: RegExp, ...args: string[]) => node(["cli/bin.js", ...args], expected);
  await compare("The command line, from source", 5, {
    "Node alone": node(["--print", "1 + 1"], /2/),
    "--help": threadline(/doctor/, "--help"),
    "why --url": threadline(/answered/i, "why", reference, "--url", stage.origin),
    ...("DATABASE_URL" in env && { "why, from the stores": threadline(/answered/i, "why", reference) }),
    doctor: threadline(/fake answers[\s\S]*Checked for/, "doctor"),
    manifest: threadline(/app_mention/, "manifest", "--socket"),
  });
});
