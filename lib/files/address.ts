import { FileUnavailable } from "../contract/errors.ts";

export interface PublicInit extends RequestInit {
  /** Asks a host that can see the address behind a name to refuse one that is not public. */
  isPublicOnly?: boolean;
}

export class NotPublic extends FileUnavailable {
  constructor(why = "its address is not public") {
    super(why);
  }
}

/** IANA's special-purpose ranges, multicast and the reserved rest. */
function isSpecialV4([a = 0, b = 0, c = 0]: number[]): boolean {
  return (
    [0, 10, 127].includes(a) ||
    a >= 224 ||
    (a === 100 && b >= 64 && b < 128) ||
    (a === 172 && b >= 16 && b < 32) ||
    ["169.254", "192.168", "198.18", "198.19"].includes(`${a}.${b}`) ||
    ["192.0.0", "192.0.2", "192.88.99", "198.51.100", "203.0.113"].includes(`${a}.${b}.${c}`)
  );
}

/** Takes an address as a URL or a resolver writes it. */
export function isPublicAddress(address: string): boolean {
  if (!address.includes(":")) return !isSpecialV4(address.split(".").map(Number));
  const [a = 0, b = 0] = address.split(":").map((group) => Number.parseInt(group || "0", 16));
  // Global unicast only, without the ranges that wrap an IPv4 address or serve as examples.
  return a >= 0x2000 && a < 0x3fff && a !== 0x2002 && !(a === 0x2001 && (b < 0x200 || b === 0xdb8));
}

export const hostOf = (url: URL): string => url.hostname.replace(/\.$/, "");

/** Judges by spelling. `URL` has already turned octal, hexadecimal and short forms into plain ones. */
export function isPublicUrl(url: URL): boolean {
  if (!/^https?:$/.test(url.protocol) || url.username || url.password) return false;
  const host = hostOf(url);
  if (/^\[|^[\d.]+$/.test(host)) return isPublicAddress(host.replace(/[[\]]/g, ""));
  return host.includes(".") && !/\.(localhost|local|localdomain|internal|lan|arpa|)$/.test(host);
}
