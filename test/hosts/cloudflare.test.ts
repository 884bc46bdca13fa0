import { busyProvider } from "./busy-provider.ts";
import { conformance } from "./conformance.ts";
import { servesConsole } from "./console.ts";
import { longJobs } from "./jobs.ts";
import { cloudflareHost } from "./support/cloudflare.ts";

conformance(cloudflareHost);
longJobs(cloudflareHost, { reportsRequests: true });
busyProvider(cloudflareHost);
servesConsole(cloudflareHost);
