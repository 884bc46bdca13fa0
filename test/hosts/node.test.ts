import { busyProvider } from "./busy-provider.ts";
import { conformance } from "./conformance.ts";
import { longJobs } from "./jobs.ts";
import { firesSchedules } from "./schedules.ts";
import { nodeHost } from "./support/node.ts";

conformance(nodeHost);
firesSchedules(nodeHost);
longJobs(nodeHost);
busyProvider(nodeHost);
