import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { isSupported } from "../../scripts/launch/node.js";
import { planTask } from "../../scripts/launch/tasks.js";
import { createProject, PATIENT_SERVER } from "./launch-fixture.ts";

const INSTALL = "npm ci --no-audit --no-fund";
const INSTALL_ALL = `${INSTALL} --include=dev`;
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

test("every script that uses the launcher names a task it knows", () => {
  const { scripts } = JSON.parse(readFileSync("package.json", "utf8"));
  for (const [name, command] of Object.entries(scripts).filter(([, text]) => text.includes("launch.js"))) {
    expect(command).toBe(`node scripts/launch.js ${name}`);
    expect(planTask(name).length).toBeGreaterThan(0);
  }
});

describePosix("tasks", () => {
  test("dev installs all packages of a fresh clone and runs the command, even under NODE_ENV=production", async () => {
    const project = createProject();
    const result = await project.run(["dev", "--flag", "two words"], { NODE_ENV: "production" });
    expect(result).toMatchObject({ code: 0, stdout: "dev --flag two words\n" });
    expect(project.calls()).toEqual([INSTALL_ALL]);
  });

  test("start builds only when there is no server", async () => {
    const project = createProject("process.exitCode = 7;");
    expect((await project.run(["start"])).code).toBe(7);
    expect((await project.run(["start"])).code).toBe(7);
    expect(project.calls()).toEqual([INSTALL_ALL, "build"]);
  });

  test("a failed step ends the task with its exit code", async () => {
    const project = createProject();
    expect(await project.run(["dev"], { NPM_EXIT: "9" })).toMatchObject({ code: 9, stdout: "" });
    project.write("scripts/build.ts", "process.exit(3);");
    expect(await project.run(["start"])).toMatchObject({ code: 3, stdout: "" });
  });

  test("an unknown task is answered with the known ones", async () => {
    const result = await createProject().run(["deploy"]);
    expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining("dev, build, start") });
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
    await project.run(["build"]);
    change(project);
    await project.run(["build"]);
    expect(project.calls()).toEqual([INSTALL_ALL, "build", ...installs, "build"]);
  });

  test("a production install is enough to start and migrate, but not to build", async () => {
    const project = createProject();
    project.write("dist/server.js", "");
    for (const task of ["start", "db:migrate", "start", "build"]) {
      expect((await project.run([task], { NODE_ENV: "production" })).code).toBe(0);
    }
    expect(project.calls()).toEqual([INSTALL, INSTALL_ALL, "build"]);
  });
});

describePosix("on an old Node", () => {
  test("racing launchers install Node and the packages once", async () => {
    const project = createProject();
    project.write("bench/index.ts", 'console.log(process.env.PATH.split(":")[0]);');
    const results = await Promise.all([1, 2, 3].map(() => project.run(["bench"], OLD_NODE)));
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
    await project.run(["build"], { ...OLD_NODE, INTERRUPT: "1" });
    await project.run(["build"], OLD_NODE);
    project.remove("bin/micromamba");
    await project.run(["build"], OLD_NODE);
    expect(project.calls()).toEqual(["micromamba nodejs=24", "micromamba nodejs=24", INSTALL_ALL, "build", "build"]);
  });

  test("without micromamba, one sentence says what to install", async () => {
    const project = createProject();
    project.remove("bin/micromamba");
    expect(await project.run(["dev"], OLD_NODE)).toEqual({
      code: 1,
      stdout: "",
      stderr: "Threadline needs a newer Node than 20.11.0: install Node 24 from https://nodejs.org.\n",
    });
  });
});

describePosix("signals", () => {
  async function serve(env = {}, wrapper = []) {
    const project = createProject(PATIENT_SERVER);
    const { child, output, done } = project.launch(["start"], env, wrapper);
    await expect.poll(() => output.stdout, { timeout: 20_000 }).toBe("ready\n");
    return { pid: child.pid, done, heard: () => project.calls().slice(2) };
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
    const env = { npm_lifecycle_script: "node scripts/launch.js start" };
    const { pid, done, heard } = await serve(env, ["/bin/sh", "-c", '"$@"; exit', "sh"]);
    process.kill(pid, "SIGTERM");
    await done;
    expect(heard()).toEqual(["SIGTERM", "clean exit"]);
  });

  test("killing the launcher kills the server", async () => {
    const { pid, done, heard } = await serve();
    process.kill(pid, "SIGKILL");
    await done;
    expect(heard()).toEqual([]);
  });

  test("a server that dies of a signal gives the shell's exit code for it", async () => {
    expect((await createProject('process.kill(process.pid, "SIGKILL");').run(["start"])).code).toBe(137);
  });
});
