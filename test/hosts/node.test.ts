import { busyProvider } from "./busy-provider.ts";
import { conformance } from "./conformance.ts";
import { longJobs } from "./jobs.ts";
import { nodeHost } from "./support/node.ts";

conformance(nodeHost);
longJobs(nodeHost);
busyProvider(nodeHost);
