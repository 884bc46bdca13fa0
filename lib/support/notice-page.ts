const escaped = (text: string) => text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);

const HEADERS = {
  "content-type": "text/html; charset=utf-8",
  "content-security-policy": "default-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
  "cache-control": "no-store",
  // With `no-referrer`, browsers would hide the origin of the form's own request too.
  "referrer-policy": "same-origin",
  "x-content-type-options": "nosniff",
  "x-robots-tag": "noindex",
};

interface Extras {
  /** Posts to the page's own address. */
  button?: string;
  /** A redirect would fall under `form-action`, at every hop of the authorization server's. */
  forwardTo?: URL;
  cookie?: string;
}

export function page(status: number, title: string, text: string, { button, forwardTo, cookie }: Extras = {}) {
  const html = [
    '<!doctype html><html lang="en"><meta charset="utf-8">',
    '<meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">',
    forwardTo && `<meta http-equiv="refresh" content="0; url=${escaped(forwardTo.href)}">`,
    `<title>${escaped(title)}</title><h1>${escaped(title)}</h1><p>${escaped(text)}</p>`,
    button && `<form method="post"><button>${escaped(button)}</button></form>`,
    forwardTo && `<p><a href="${escaped(forwardTo.href)}">Continue to ${escaped(forwardTo.host)}</a></p>`,
  ];
  return new Response(html.join(""), { status, headers: { ...HEADERS, ...(cookie && { "set-cookie": cookie }) } });
}
