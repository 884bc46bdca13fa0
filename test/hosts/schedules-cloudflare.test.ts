import { firesSchedules } from "./schedules.ts";
import { cloudflareHost } from "./support/cloudflare.ts";

firesSchedules(cloudflareHost, { reportsRequests: true });
