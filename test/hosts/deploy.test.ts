// `threadline deploy` with stand-ins for the hosts' tools. deploy-tools.test.ts runs the real ones.
import { appendFileSync, chmodSync, existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { realStoreEnv } from "../support/real/index.ts";
import { createDeployable, INSTRUCTIONS } from "./support/deploying.ts";

/** Puts a program in the project that records its calls, runs `body`, and fails or hangs where it is told to. */
function standIn(project, name, body = "") {
  const file = `node_modules/.bin/${name}`;
  project.write("calls", "");
  project.write(
    file,
    `#!${process.execPath}
    const fs = require("node:fs");
    const args = process.argv.slice(2), words = args.join(" ");
    const secrets = args.includes("--secrets-file") && JSON.parse(fs.readFileSync(args.at(-1), "utf8"));
    const input = /^(env add|secret put)/.test(words) ? fs.readFileSync(0, "utf8") : undefined;
    fs.appendFileSync("calls", JSON.stringify({ words, input, secrets, token: process.env.CLOUDFLARE_API_TOKEN }) + "\\n");
    if (words.includes(process.env.FAIL)) { console.error("Refused: " + input); process.exit(1); }
    if (words.includes(process.env.HANG)) setTimeout(() => {}, 60_000);
    ${body}`,
  );
  chmodSync(join(project.folder, file), 0o755);
  return () =>
    project
      .read("calls")
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line));
}

function expectNoSecrets(expected, ...seen) {
  const secrets = Object.entries(expected).filter(([name]) => /TOKEN|SECRET|API_KEY|DATABASE_URL/.test(name));
  for (const [, secret] of secrets) expect(JSON.stringify(seen)).not.toContain(secret);
}

test("Cloudflare: a fault changes nothing, an interruption leaves no secrets, and the next run finishes", async () => {
  const { project, discord, url, expected } = await createDeployable(
    {
      "wrangler.toml": "THREADLINE_CONVERSATIONS THREADLINE_LISTENER crons",
      "node_modules/wrangler/index.js":
        "exports.unstable_readConfig = () => ({ vars: { LOG_LEVEL: process.env.LEVEL } });",
    },
    await realStoreEnv(),
  );
  appendFileSync(join(project.folder, ".env"), "CLOUDFLARE_API_TOKEN=for-wrangler-alone\n");
  const record = { type: "deploy", targets: ["schedule: */5 * * * *", "https://bot.acme.workers.dev"] };
  const calls = standIn(
    project,
    "wrangler",
    `if (secrets) fs.writeFileSync(process.env.WRANGLER_OUTPUT_FILE_PATH, '${JSON.stringify(record)}\\n');`,
  );
  const args = ["deploy", "--url", url];

  const refused = await project.run(args, { LEVEL: "loud" });
  expect(refused).toMatchObject({ code: 1, stdout: expect.stringMatching(/FAIL .*LOG_LEVEL.*Nothing was migrated/s) });
  expect(calls().map(({ words }) => words)).toEqual(["whoami --json"]);

  const started = project.start(args, { HANG: "deploy" });
  const secretsFile = await vi.waitFor(() => /--secrets-file (.*)/.exec(calls().at(-1).words)[1], 60_000);
  expect(statSync(secretsFile).mode & 0o077).toBe(0);
  expect(await started.stop("SIGINT")).toMatchObject({
    code: 130,
    stderr: expect.stringMatching(/done +Migrate.*\n +NOT FINISHED +Build and deploy.*\n +not started +Set PUBLIC_URL/),
  });
  expect(existsSync(secretsFile)).toBe(false);

  const done = await project.json(args, { MODEL: "of/the-shell" });
  expect(done).toMatchObject({ code: 0, data: { ok: true, deployed: true } });
  const [deploy, put] = calls().slice(-2);
  expect(deploy.secrets).toEqual(expected);
  expect(deploy.token).toBe("for-wrangler-alone");
  expect(put).toMatchObject({ words: "secret put PUBLIC_URL", input: "https://bot.acme.workers.dev" });
  expect(project.read(".env.production")).toContain("PUBLIC_URL=https://bot.acme.workers.dev\n");
  expect(discord.application.interactions_endpoint_url).toBe(`${url}/api/webhooks/discord`);
  expect(done.data.webhooks[0]).toMatchObject({ url: `${url}/api/webhooks/slack`, toDo: expect.any(String) });
  expectNoSecrets(
    expected,
    refused,
    done,
    calls().map(({ words }) => words),
  );
});

test("Vercel: the marketplace's stores count, a failed upload is told, and another's endpoint stays", async () => {
  const { project, discord, health, url, expected } = await createDeployable({ "vercel.json": "{}" });
  const envs = ["DATABASE_URL", "KV_REST_API_URL", "QSTASH_TOKEN"].map((key) => ({ key }));
  const answers = {
    "env list": { envs },
    deploy: { id: "dpl_1" },
    "inspect dpl_1": { aliases: ["a.vercel.app", new URL(url).host] },
  };
  const calls = standIn(
    project,
    "vercel",
    `for (const [start, answer] of ${JSON.stringify(Object.entries(answers))}) if (words.startsWith(start)) console.log(JSON.stringify(answer));`,
  );
  expect(await project.run(["deploy"], {})).toMatchObject({ code: 1, stderr: expect.stringContaining("not linked") });
  await project.onTerminal(["deploy"], { FAIL: "--json" }).done;
  expect(calls().map(({ words }) => words)).toEqual(["whoami --json", "login", "link"]);
  project.write(".vercel/project.json", "{}");

  const failed = await project.run(["deploy"], { FAIL: "add DISCORD_BOT_TOKEN" });
  expect(failed.stderr).toMatch(/Refused: \[secret\].*Uploaded before it.*ADMIN_TOKEN.*not started +Build, migrate/s);
  expect(failed.code).toBe(1);

  discord.application.interactions_endpoint_url = "https://other.example.com/api/webhooks/discord";
  Object.assign(health, { ok: false, problem: "Redis is full." });
  const done = await project.run(["deploy"], {});
  const added = calls().filter(({ input }) => input);
  expect(Object.fromEntries(added.map(({ words, input }) => [words.split(" ")[2], input]))).toEqual(expected);
  expect(done.stdout).toMatch(
    /Redis is full.*Deployed at http:\S+, with the faults above.*other\.example\.com\S+ which was left alone/s,
  );
  expect(done.code).toBe(1);
  expectNoSecrets(
    expected,
    failed,
    done,
    calls().map(({ words }) => words),
  );
});

test("Node: a failed migration starts nothing, the password lasts, and without an address the socket stays", async () => {
  const { project } = await createDeployable({ "compose.yaml": "" }, { DISCORD_GATEWAY: "true" });
  const calls = standIn(project, "docker");
  const failed = await project.run(["deploy"], { FAIL: "migrate" });
  expect(failed.stderr).toMatch(/done +Build the image\n +NOT FINISHED +Migrate the database\n +not started +Start/);
  const password = project.read(".env.postgres").split("=")[1].trim();

  expect(await project.json(["deploy"], {})).toMatchObject({ code: 0, data: { deployed: true, webhooks: [] } });
  const verbs = calls().map(({ words }) => /(ls|build|migrate|up)( |$)/.exec(words)[1]);
  expect(verbs.join(" ")).toBe("ls build migrate ls build migrate up");
  const written = project.read(".env.compose");
  expect(written).toContain(`DATABASE_URL="postgres://threadline:${password}@postgres/threadline"`);
  expect(written).toContain('REDIS_URL="redis://redis"');
  expect(written).toContain("SLACK_APP_TOKEN=");
  expect(written).not.toMatch(/EMBEDDED_STORES|NODE_ENV|PORT=/);
  expect(JSON.parse(/^INSTRUCTIONS=(.*)/m.exec(written)[1].replace(/\\\$/g, "$"))).toBe(INSTRUCTIONS);
  expect(statSync(join(project.folder, ".env.compose")).mode & 0o077).toBe(0);
});
