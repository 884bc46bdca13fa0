import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { isSupported } from "../../scripts/launch/node.js";
import { createProject, PATIENT_SERVER } from "./launch-fixture.ts";

const INSTALL_ALL = "npm ci --no-audit --no-fund --include=dev";
const DEV = ["cli/bin.js", "dev"];
const BUILD = ["scripts/build.ts"];
const OLD_NODE = { NODE_VERSION: "20.11.0" };

// The stand-ins for npm and micromamba are started by their first line, and the signals are POSIX's.
const describePosix = describe.skipIf(process.platform === "win32");

test.each([
  ["20.20.2", false],
  ["22.18.0", false],
  ["22.19.0", true],
  ["23.5.0", false],
  ["24.0.0", true],
])("Node %s is supported: %s", (version, expected) => expect(isSupported(version)).toBe(expected));

test("only dev and test go through the launcher", () => {
  const launched = Object.entries(manifest.scripts).filter(([, command]) => /launch\.js|cli\/bin\.js/.test(command));
  expect(launched.map(([name]) => name)).toEqual(["dev", "test"]);
});

describePosix("tasks", () => {
  test("dev installs all packages of a fresh clone and runs the command, even under NODE_ENV=production", async () => {
    const project = createProject();
    const result = await project.run([...DEV, "--flag", "two words"], { NODE_ENV: "production" });
    expect(result).toMatchObject({ code: 0, stdout: "dev --flag two words\n" });
    expect(project.calls()).toEqual([INSTALL_ALL]);
  });

  test("start builds only when there is no server or its sources have changed, and installs nothing", async () => {
    const project = createProject("process.exitCode = 7;");
    async function buildsAfterStart() {
      expect((await project.script("prestart").done).code).toBe(0);
      expect((await project.script("start").done).code).toBe(7);
      return project.calls();
    }
    expect(await buildsAfterStart()).toEqual(["build"]);
    project.write("knowledge/shop/returns.md", "A production install trusts its build.");
    expect(await buildsAfterStart()).toEqual(["build"]);
    project.write("node_modules/react/package.json", "{}");
    expect(await buildsAfterStart()).toEqual(["build", "build"]);
    expect(await buildsAfterStart()).toEqual(["build", "build"]);
  });

  test("a failed step ends the task with its exit code", async () => {
    const project = createProject();
    expect(await project.run(DEV, { NPM_EXIT: "9" })).toMatchObject({ code: 9, stdout: "" });
    project.write("scripts/build.ts", "process.exit(3);");
    expect(await project.run(BUILD)).toMatchObject({ code: 3, stdout: "" });
  });
});

describePosix("dependencies", () => {
  test.each([
    ["a rewritten but equal lockfile", (project) => project.lock({}), []],
    ["a new version", (project) => project.lock({ "node_modules/tool": { version: "2.0.0" } }), [INSTALL_ALL]],
    ["a new package", (project) => project.lock({ "node_modules/new": { version: "1.0.0" } }), [INSTALL_ALL]],
    ["a deleted package", (project) => project.remove("node_modules/runtime"), [INSTALL_ALL]],
    ["an interrupted install", (project) => project.remove("node_modules/.package-lock.json"), [INSTALL_ALL]],
  ])("are checked after %s", async (_name, change, installs) => {
    const project = createProject();
    await project.run(BUILD);
    change(project);
    await project.run(BUILD);
    expect(project.calls()).toEqual([INSTALL_ALL, "build", ...installs, "build"]);
  });
});

describePosix("on an old Node", () => {
  test("racing launchers install Node and the packages once", async () => {
    const project = createProject();
    project.write("bench/index.ts", 'console.log(process.env.PATH.split(":")[0]);');
    const results = await Promise.all([1, 2, 3].map(() => project.run(["bench/index.ts"], OLD_NODE)));
    for (const result of results) {
      expect(result).toMatchObject({
        code: 0,
        stdout: expect.stringMatching(/\.cache\/threadline\/node-24-\w+\/bin\n$/),
      });
    }
    expect(project.calls()).toEqual(["micromamba nodejs=24", INSTALL_ALL]);
  });

  test("an interrupted installation is done again, and a whole one needs no micromamba", async () => {
    const project = createProject();
    await project.run(BUILD, { ...OLD_NODE, INTERRUPT: "1" });
    await project.run(BUILD, OLD_NODE);
    project.remove("bin/micromamba");
    await project.run(BUILD, OLD_NODE);
    expect(project.calls()).toEqual(["micromamba nodejs=24", "micromamba nodejs=24", INSTALL_ALL, "build", "build"]);
  });

  test("without micromamba, one sentence says what to install", async () => {
    const project = createProject();
    project.remove("bin/micromamba");
    expect(await project.run(DEV, OLD_NODE)).toEqual({
      code: 1,
      stdout: "",
      stderr: "Threadline needs a newer Node than 20.11.0: install Node 24 from https://nodejs.org.\n",
    });
  });
});

describePosix("signals", () => {
  async function serve(env = {}, wrapper = []) {
    const project = createProject(PATIENT_SERVER);
    const { child, output, done } = project.launch(["server.js"], env, wrapper);
    await expect.poll(() => output.stdout, { timeout: 20_000 }).toBe("ready\n");
    return { pid: child.pid, done, heard: () => project.calls().slice(1) };
  }

  test.each(["SIGINT", "SIGTERM"])("%s sent to the group and echoed by npm arrives once", async (signal) => {
    const { pid, done, heard } = await serve();
    process.kill(-pid, signal);
    await sleep(50);
    process.kill(pid, signal);
    expect((await done).code).toBe(0);
    expect(heard()).toEqual([signal, "clean exit"]);
  });

  test("the server shuts down gracefully when npm's shell dies without passing the signal on", async () => {
    const env = { npm_lifecycle_script: "node scripts/launch.js server.js" };
    const { pid, done, heard } = await serve(env, ["/bin/sh", "-c", '"$@"; exit', "sh"]);
    process.kill(pid, "SIGTERM");
    await done;
    expect(heard()).toEqual(["SIGTERM", "clean exit"]);
  });

  test("the SIGTERM that npm sends to the shell of `npm start` reaches the server", async () => {
    const project = createProject();
    project.write("dist/server.js", PATIENT_SERVER);
    const { child, output, done } = project.script("start");
    await expect.poll(() => output.stdout, { timeout: 20_000 }).toBe("ready\n");
    child.kill("SIGTERM");
    expect((await done).code).toBe(0);
    expect(project.calls()).toEqual(["SIGTERM", "clean exit"]);
  });

  test("killing the launcher kills the server", async () => {
    const { pid, done, heard } = await serve();
    process.kill(pid, "SIGKILL");
    await done;
    expect(heard()).toEqual([]);
  });

  test("a server that dies of a signal gives the shell's exit code for it", async () => {
    expect((await createProject('process.kill(process.pid, "SIGKILL");').run(["server.js"])).code).toBe(137);
  });
});
