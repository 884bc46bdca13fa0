import type { AdminApp } from "./route.ts";

export function consoleRoutes(_app: AdminApp): void {}
