// biome-ignore lint/suspicious/noEmptyInterface: none yet.
export interface ObserveOptions {}

export const observeShape = {};
