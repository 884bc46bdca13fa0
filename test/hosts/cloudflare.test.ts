import { busyProvider } from "./busy-provider.ts";
import { conformance } from "./conformance.ts";
import { cloudflareHost } from "./support/cloudflare.ts";

conformance(cloudflareHost);
busyProvider(cloudflareHost);
