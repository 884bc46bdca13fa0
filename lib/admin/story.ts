import type { AdminApp } from "./route.ts";

export function storyRoutes(_app: AdminApp): void {}
