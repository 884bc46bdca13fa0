import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { expect, test } from "vitest";
import { installedFrom } from "../../cli/init/dependency.ts";
import { until } from "../support/world.ts";
import { createProject } from "./support.ts";

const GIT = "git+https://example.com/threadline.git";
const COMMIT = "a".repeat(40);
const OFFLINE = ["--no-install", "--package", GIT];

test("each host gets its files, its own secrets, and a copy of a tarball", async () => {
  const project = await createProject({ "downloads/threadline.tgz": "tarball" });
  const secrets = [];
  for (const [host, ...files] of [
    ["node"],
    ["vercel", "vercel.json", "api/index.mjs"],
    ["cloudflare", "wrangler.toml", "worker.ts"],
  ]) {
    const folder = `My ${host}!`;
    const flags = ["--host", host, "--no-install", "--package", "downloads/threadline.tgz"];
    const { code, data } = await project.json(["init", folder, ...flags]);
    expect(code).toBe(0);
    expect(Object.keys(data.files)).toEqual(expect.arrayContaining(["bot.config.ts", ".gitignore", ...files]));
    const { name, dependencies } = JSON.parse(project.read(`${folder}/package.json`));
    expect(name).toBe(`my-${host}`);
    expect(dependencies).toMatchObject({ ai: expect.stringMatching(/^\^/), zod: expect.stringMatching(/^\^/) });
    expect(project.read(join(folder, dependencies.threadline.replace("file:", "")))).toBe("tarball");
    expect(statSync(join(project.folder, folder, ".env")).mode & 0o077).toBe(0);
    secrets.push(...Object.values(parseEnv(project.read(`${folder}/.env`))));
  }
  expect(new Set(secrets.filter((secret) => secret.length >= 32)).size).toBe(9);
  expect(project.read("My cloudflare!/wrangler.toml")).toContain('name = "my-cloudflare"');
  const { functions, framework } = JSON.parse(project.read("My vercel!/vercel.json"));
  // Under a backend framework's preset, Vercel gives the function a rewrite's destination in place of the path.
  expect([Object.keys(functions), framework]).toEqual([["api/index.mjs"], null]);
});

test("nothing that is there is replaced, and a second run changes nothing", async () => {
  const own = { name: "mine", scripts: { dev: "vite" }, devDependencies: { threadline: "file:x.tgz", ai: "7" } };
  const files = { "package.json": JSON.stringify(own), ".env": "A=1", "README.md": "Mine", ".gitignore": "logs" };
  const project = await createProject(files);
  expect((await project.run(["init", "--no-install"])).stdout).toContain("  npx threadline dev");
  const manifest = JSON.parse(project.read("package.json"));
  expect(manifest).toMatchObject({ ...own, scripts: { dev: "vite", start: "node dist/server.js" } });
  expect(Object.keys(manifest.dependencies)).toEqual(["zod"]);
  expect([project.read(".env"), project.read("README.md")]).toEqual(["A=1", "Mine"]);
  expect(project.read(".gitignore")).toMatch(/^logs\n\.env\n/);

  const before = readdirSync(project.folder);
  const again = await project.run(["init", "--host", "vercel", ...OFFLINE]);
  expect(again).toMatchObject({ code: 1, stderr: expect.stringContaining("holds a bot already") });
  expect(readdirSync(project.folder)).toEqual(before);
});

test.skipIf(process.platform !== "linux")("on a terminal, it asks for the folder and the host", async () => {
  const project = await createProject({});
  const { output, stdin, done } = project.onTerminal(["init", ...OFFLINE]);
  await until(() => output.stdout.includes("Which folder?"));
  stdin.write("asked\r");
  await until(() => output.stdout.includes("Cloudflare Workers"));
  stdin.write("\x1b[B\r");
  expect((await done).code).toBe(0);
  expect(project.read("asked/vercel.json")).toContain("build-vercel.js");
});

test.for([
  ["a tarball", "file:../t.tgz", "file:../t.tgz", (folder) => join(folder, "t.tgz")],
  ["a tarball that is gone", "file:gone.tgz", "file:gone.tgz", () => undefined],
  ["a tarball's address", "https://example.com/t.tgz", "https://example.com/t.tgz", () => "https://example.com/t.tgz"],
  ["a branch", `${GIT}#main`, `${GIT}#${COMMIT}`, () => `${GIT}#${COMMIT}`],
  ["a folder", "file:../clone", "../clone", () => undefined],
])("a package that was installed from %s knows its source", async ([, asked, resolved, expected]) => {
  const { folder } = await createProject({
    "t.tgz": "",
    "npx/package.json": JSON.stringify({ dependencies: { threadline: asked } }),
    "npx/node_modules/.package-lock.json": JSON.stringify({ packages: { "node_modules/threadline": { resolved } } }),
  });
  expect(installedFrom(join(folder, "npx/node_modules/threadline/"))).toBe(expected(folder));
});
