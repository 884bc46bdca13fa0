import { baseOf } from "./mount.ts";

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  // The editor and the menus place themselves with styles of their own.
  "style-src 'self' 'unsafe-inline'",
  // A remote image is only ever a link, as loading it would tell its host what a model put in its address.
  "img-src 'self' blob: data:",
  "font-src 'self'",
  "media-src 'self' blob:",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
].join("; ");

/** The shell of one of the pages in `web/`. Only the listed origins may frame it. */
export function page(request: Request, name: string, title: string, framedBy: string[] = []): Response {
  // A parsed address has no quotes or angle brackets left.
  const base = baseOf(request).replaceAll("&", "&amp;");
  const html = `<!doctype html>
<html lang="en" data-base="${base}">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1, viewport-fit=cover, interactive-widget=resizes-content">
<meta name="color-scheme" content="light dark">
<title>${title}</title>
<link rel="icon" href="${base}/threadline/icon.svg">
<link rel="stylesheet" href="${base}/threadline/${name}.css">
<script type="module" src="${base}/threadline/${name}.js"></script>
</head>
<body><div id="root"></div><noscript>This page needs JavaScript.</noscript></body>
</html>`;
  return new Response(html, {
    headers: {
      "content-type": "text/html; charset=utf-8",
      "content-security-policy": `${POLICY}; frame-ancestors ${framedBy.join(" ") || "'none'"}`,
      "x-content-type-options": "nosniff",
      "referrer-policy": "same-origin",
      "cache-control": "no-store",
    },
  });
}
