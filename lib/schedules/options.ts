// biome-ignore lint/suspicious/noEmptyInterface: none yet.
export interface ScheduleOptions {}

export const scheduleShape = {};
