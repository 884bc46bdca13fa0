import type { AdminApp } from "./route.ts";

export function policyRoutes(_app: AdminApp): void {}
