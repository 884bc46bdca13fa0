import type { AdminApp } from "./route.ts";

export function workspaceRoutes(_app: AdminApp): void {}
