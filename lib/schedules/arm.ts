import type { Host } from "../contract/host.ts";
import { ACTIVE_MS, type Coordinator } from "../store/coordinator.ts";

/** Has work that was just stored taken up. Also for a repeat, as the first call may have stored it and then failed here. */
export async function arm(coordinator: Coordinator, host: Host, conversationId: string): Promise<void> {
  // Idle instances watch this flag, and so learn of the work in case this one dies.
  const flagging = coordinator.write("active", "1", ACTIVE_MS).catch(() => {});
  await Promise.all([host.wakeIn(0, conversationId), flagging]);
}
