import type { AdminApp } from "./route.ts";

export function scheduleRoutes(_app: AdminApp): void {}
