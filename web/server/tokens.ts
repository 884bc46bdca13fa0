import { randomSecret } from "../../lib/support/crypto.ts";

export const randomId = () => crypto.randomUUID().replaceAll("-", "");

export const randomToken = () => `tl_${randomSecret()}`;

export const isToken = (text: string) => /^tl_[\da-f]{64}$/.test(text);
