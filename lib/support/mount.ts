const bases = new WeakMap<Request, string>();

/** The request as it would read if the bot had the whole site. An app may have mounted it under a prefix, such as `/bot`. */
export function unmounted(request: Request, base: string): Request {
  if (!base) return request;
  const url = new URL(request.url);
  // By segments, as the router has decoded the prefix.
  const segments = url.pathname.split("/");
  const prefix = segments.splice(1, base.split("/").length - 1);
  url.pathname = segments.join("/");
  const { method, headers, body, signal } = request;
  const inner = new Request(url, { method, headers, body, signal, duplex: "half" } as RequestInit);
  bases.set(inner, `/${prefix.join("/")}`);
  return inner;
}

/** What `unmounted` took away, which each link, cookie and page must have in front again. */
export const baseOf = (request: Request): string => bases.get(request) ?? "";
