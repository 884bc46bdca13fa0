import type { AdminApp } from "./route.ts";

export function dutyRoutes(_app: AdminApp): void {}
