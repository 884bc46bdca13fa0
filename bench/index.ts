import "../testing/loopback-only.ts";
import { parseArgs } from "node:util";
import { soak } from "./soak/index.ts";
import { openStores } from "./stores.ts";

const { values } = parseArgs({ allowPositionals: true, options: { minutes: { type: "string", default: "30" } } });
const stores = await openStores();
console.log(`Stores: ${stores.description}.`);
await soak(stores, Number(values.minutes)).finally(stores.close);
