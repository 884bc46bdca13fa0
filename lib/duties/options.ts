// biome-ignore lint/suspicious/noEmptyInterface: none yet.
export interface DutyOptions {}

export const dutyShape = {};
