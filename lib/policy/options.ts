// biome-ignore lint/suspicious/noEmptyInterface: none yet.
export interface PolicyOptions {}

export const policyShape = {};
