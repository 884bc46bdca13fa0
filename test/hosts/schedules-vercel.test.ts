import { afterAll } from "vitest";
import { firesSchedules } from "./schedules.ts";
import { vercelHost } from "./support/vercel.ts";
import { removeBuild } from "./support/vercel-build.ts";

afterAll(removeBuild);

firesSchedules(vercelHost);
