import { sha256 } from "hono/utils/crypto";

export const randomId = () => crypto.randomUUID().replaceAll("-", "");

/** 244 random bits. */
export const randomToken = () => `tl_${randomId()}${randomId()}`;

export const isToken = (text: string) => /^tl_[\da-f]{64}$/.test(text);

export const hashOf = async (text: string): Promise<string> => (await sha256(text)) ?? "";
