import { fileURLToPath } from "node:url";
import { defineConfig, type TestProjectInlineConfiguration } from "vitest/config";
import tsconfig from "./tsconfig.json" with { type: "json" };

// Vite's own `tsconfigPaths` skips files outside the tsconfig's `include`, which is where the tests are.
const alias = Object.entries(tsconfig.compilerOptions.paths).flatMap(([name, files]) =>
  files.map((file) => ({ find: new RegExp(`^${name}$`), replacement: fileURLToPath(new URL(file, import.meta.url)) })),
);

function project(name: string, options: TestProjectInlineConfiguration["test"]): TestProjectInlineConfiguration {
  return {
    resolve: { alias },
    test: {
      name,
      setupFiles: ["testing/loopback-only.ts"],
      // An embedded Postgres takes 2 s to create and about 600 MB, so few workers each keep one across files.
      pool: "forks",
      isolate: false,
      maxWorkers: 2,
      // Recovery tests mostly wait for real locks to lapse.
      maxConcurrency: 12,
      testTimeout: 30_000,
      hookTimeout: 60_000,
      ...options,
    },
  };
}

function realStores(transport: "tcp" | "http"): TestProjectInlineConfiguration {
  return project(`real-${transport}`, {
    include: [
      "test/{store,recovery,real,data,schedules}/**/*.test.ts",
      "test/web/{live,open-streams,patch,people,removal}.test.ts",
    ],
    env: { TEST_STORES: transport },
    globalSetup: ["test/support/real/global-setup.ts"],
  });
}

export default defineConfig({
  test: {
    projects: [
      project("unit", { include: ["test/**/*.test.ts"], exclude: ["test/{browser,hosts,package,real}/**"] }),
      project("browser", { include: ["test/browser/**/*.test.ts"], testTimeout: 60_000 }),
      project("hosts", {
        include: ["test/hosts/**/*.test.ts"],
        env: { TEST_STORES: "http" },
        globalSetup: ["test/support/real/global-setup.ts"],
        // Each host builds and runs several processes, and their clocks are real.
        maxWorkers: 1,
        // A file that has loaded wrangler leaves `fetch` unable to forward requests for the files after it.
        isolate: true,
        testTimeout: 180_000,
        hookTimeout: 300_000,
      }),
      project("package", { include: ["test/package/**/*.test.ts"], testTimeout: 600_000, hookTimeout: 600_000 }),
      realStores("tcp"),
      realStores("http"),
    ],
  },
});
