import { randomSecret } from "../../lib/support/crypto.ts";

export const randomId = () => crypto.randomUUID().replaceAll("-", "");

export const randomToken = () => `tl_${randomSecret()}`;

export const isToken = (text: string) => /^tl_[\da-f]{64}$/.test(text);

export const newMemberId = (kind: "user" | "key") => `${kind}-${randomId().slice(0, 16)}`;

export const isMemberId = (userId: string) => /^(user|key)-[\da-f]{16}$/.test(userId);

export const isKey = (userId: string) => userId.startsWith("key-");

/** Sessions and invites are listed under the start of their hash, which gives nothing of the token away. */
export const LISTED_CHARS = 16;
