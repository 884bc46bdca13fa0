import { useModule } from "./use-module.ts";

const load = () => import("./radix.ts");

export const useRadix = () => useModule(load);
