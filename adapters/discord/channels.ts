import { NO_WORKSPACE } from "../../lib/contract/directory.ts";

export const PUBLIC_THREAD = 11;
export const PRIVATE_THREAD = 12;
export const THREAD_TYPES = [10, PUBLIC_THREAD, PRIVATE_THREAD];
export const DM = 1;
/** Forums and media channels, which hold only threads. */
export const FORUM_TYPES = [15, 16];
/** Categories and directories hold no messages of their own either. */
export const WITHOUT_MESSAGES = [4, 14, ...FORUM_TYPES];
/** DMs and group DMs belong to no server. */
export const NO_GUILD = NO_WORKSPACE;
