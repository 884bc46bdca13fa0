import { busyProvider } from "./busy-provider.ts";
import { conformance } from "./conformance.ts";
import { nodeHost } from "./support/node.ts";

conformance(nodeHost);
busyProvider(nodeHost);
