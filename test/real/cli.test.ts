import { expect, onTestFinished, test } from "vitest";
import { config, createProject, envFile } from "../cli/support.ts";
import { realStoreEnv } from "../support/real/index.ts";
import { serveFakes } from "../support/serve-fakes.ts";

async function setUp() {
  const [stores, fakes] = [await realStoreEnv(), await serveFakes()];
  onTestFinished(fakes.close);
  const env = envFile({ ...stores, ...fakes.model.env, ...fakes.slack.env });
  const project = await createProject({ "bot.config.ts": config(), ".env": env });
  const faults = async (more) =>
    (await project.json(["doctor"], more)).data.findings.flatMap(({ status, check, message, fix }) =>
      status === "fail" ? `${check}: ${message} ${fix}` : [],
    );
  return { stores, project, faults };
}

test("doctor asks for a migration until migrate has run, and commands then work on the stores", async () => {
  const { project, faults } = await setUp();
  expect(await faults()).toEqual([expect.stringMatching(/^Postgres: .*not migrated.*threadline migrate/)]);
  expect(await project.run(["pause"])).toMatchObject({ code: 1, stderr: expect.stringContaining("not migrated") });
  expect(await project.json(["migrate"])).toMatchObject({ code: 0, data: { migrated: true } });
  expect(await faults()).toEqual([]);

  await project.run(["pause", "--tool", "refund"]);
  expect((await project.json(["pause", "--status"])).data).toEqual({ turns: false, tools: ["refund"] });
  expect(await faults({ THREADLINE_ENV: "staging" })).toEqual([expect.stringContaining("is production's database")]);
});

test("doctor tells a database that does not exist from a server that is down", async () => {
  const { stores, faults } = await setUp();
  const DATABASE_URL = stores.DATABASE_URL.replace("/test_", "/missing_");
  expect(await faults({ DATABASE_URL })).toEqual([expect.stringMatching(/^Postgres: Postgres refuses.*missing_/)]);
});
