export const PUBLIC_THREAD = 11;
export const PRIVATE_THREAD = 12;
export const THREAD_TYPES = [10, PUBLIC_THREAD, PRIVATE_THREAD];
export const DM = 1;
/** Categories, directories, forums and media channels hold no messages of their own. */
export const WITHOUT_MESSAGES = [4, 14, 15, 16];
/** DMs belong to no server. */
export const NO_GUILD = "@me";
