import { totalmem } from "node:os";
import { fileURLToPath } from "node:url";
import { defineConfig, type TestProjectInlineConfiguration } from "vitest/config";
import tsconfig from "./tsconfig.json" with { type: "json" };

// Vite's own `tsconfigPaths` skips files outside the tsconfig's `include`, which is where the tests are.
const alias = Object.entries(tsconfig.compilerOptions.paths).flatMap(([name, files]) =>
  files.map((file) => ({ find: new RegExp(`^${name}$`), replacement: fileURLToPath(new URL(file, import.meta.url)) })),
);

// Vitest would keep an inherited "production", which is often set where a bot is deployed.
process.env.NODE_ENV = "test";

/** Many tests wait on real clocks, so workers may outnumber cores. Each keeps an embedded Postgres of about 600 MB. */
const workers = (most: number) => Math.max(1, Math.min(most, Math.floor(totalmem() / 1.5e9)));

function project(name: string, options: TestProjectInlineConfiguration["test"]): TestProjectInlineConfiguration {
  return {
    resolve: { alias },
    test: {
      name,
      setupFiles: ["testing/loopback-only.ts"],
      pool: "forks",
      // That Postgres takes 2 s to create, so it lasts across files.
      isolate: false,
      maxWorkers: workers(5),
      // Recovery tests mostly wait for real locks to lapse.
      maxConcurrency: 24,
      testTimeout: 120_000,
      hookTimeout: 60_000,
      ...options,
    },
  };
}

function realStores(transport: "tcp" | "http"): TestProjectInlineConfiguration {
  return project(`real-${transport}`, {
    include: [
      "test/{store,recovery,real,data,schedules}/**/*.test.ts",
      "test/web/{live,open-streams,patch,people,private-chats,removal,search}.test.ts",
    ],
    env: { TEST_STORES: transport },
    globalSetup: ["test/support/real/global-setup.ts"],
  });
}

/** Each of these tests starts a process or a bundler. */
const PROGRAMS = ["test/{cli,tooling}/**/*.test.ts", "test/node/server.test.ts", "test/kit/docs.test.ts"];

/** These wait on real clocks, for a lock to lapse, a retry, or a stream to be checked again. */
const RECOVERY = [
  "test/{recovery,upgrade}/**/*.test.ts",
  "test/chat-sdk/end-to-end.test.ts",
  "test/data/{deletion,erase}.test.ts",
  "test/gateway/bot.test.ts",
  "test/memory/files.test.ts",
  "test/observe/why.test.ts",
  "test/policy/access.test.ts",
  "test/schedules/once.test.ts",
  "test/web/{live,open-streams,people}.test.ts",
];

/** What is built around a turn. With these, `npm test` would take over two minutes. */
const FEATURES = ["test/{console,data,mcp,media,memory,observe,web}/**/*.test.ts"];

export default defineConfig({
  test: {
    projects: [
      project("unit", {
        include: ["test/**/*.test.ts"],
        exclude: ["test/{browser,hosts,package,real,simulation}/**", ...RECOVERY, ...PROGRAMS, ...FEATURES],
        // These seldom wait, and each further worker spends CPU on its own Postgres.
        maxWorkers: workers(3),
      }),
      project("features", { include: FEATURES, exclude: RECOVERY, maxWorkers: workers(3) }),
      project("recovery", { include: RECOVERY }),
      project("programs", { include: PROGRAMS }),
      project("simulation", { include: ["test/simulation/**/*.test.ts"], maxConcurrency: 2, testTimeout: 900_000 }),
      project("browser", {
        include: ["test/browser/**/*.test.ts"],
        env: { TEST_STORES: "tcp" },
        globalSetup: ["test/support/real/global-setup.ts"],
        maxWorkers: 2,
      }),
      project("hosts", {
        include: ["test/hosts/**/*.test.ts"],
        env: { TEST_STORES: "http" },
        globalSetup: ["test/support/real/global-setup.ts"],
        // Each host builds and runs several processes, and their clocks are real.
        maxWorkers: workers(4),
        // A file that has loaded wrangler leaves `fetch` unable to forward requests for the files after it.
        isolate: true,
        testTimeout: 180_000,
        hookTimeout: 600_000,
      }),
      project("package", { include: ["test/package/**/*.test.ts"], testTimeout: 600_000, hookTimeout: 600_000 }),
      realStores("tcp"),
      realStores("http"),
    ],
  },
});
