import { firesSchedules } from "./schedules.ts";
import { nodeHost } from "./support/node.ts";

firesSchedules(nodeHost);
