import { type Dispatcher, interceptors } from "undici";
import { noResponseIn, type QuickExchange, type TextResponse } from "../../support/exchange.ts";

/** As many as `fetch` follows. */
const MAX_REDIRECTS = 20;

const decoder = new TextDecoder();

type Fields = Record<string, string | string[] | undefined>;

function textResponse(status: number, fields: Fields, chunks: Buffer[]): TextResponse {
  return {
    status,
    text: decoder.decode(Buffer.concat(chunks)),
    // The stores never ask for them.
    get headers() {
      return new Headers(Object.entries(fields).map(([name, value]) => [name, [value].flat().join(", ")]));
    },
  };
}

/**
 * Sends text and reads text without the web streams of `fetch`, which cost more CPU than the request itself.
 * Any other request is left to `fetch`.
 */
export function exchangeOver(agent: Dispatcher): QuickExchange {
  const dispatcher = agent.compose(interceptors.redirect({ maxRedirections: MAX_REDIRECTS }));

  return (url, { method = "GET", headers = {}, body = null, ...others }, timeoutMs) => {
    if ((body !== null && typeof body !== "string") || Symbol.iterator in headers || Object.keys(others).length) return;
    return new Promise((resolve, reject) => {
      const { origin, pathname, search } = new URL(url);
      const chunks: Buffer[] = [];
      let head: [status: number, fields: Fields];
      let running: Dispatcher.DispatchController | undefined;
      let timeout: Error | undefined;
      const timer = setTimeout(() => {
        timeout = noResponseIn(timeoutMs);
        reject(timeout);
        running?.abort(timeout);
      }, timeoutMs);

      dispatcher.dispatch(
        { origin, path: pathname + search, method, headers: headers as Fields, body },
        {
          onRequestStart(controller) {
            running = controller;
            // A request that ran out of time while it was connecting must not be sent after all.
            if (timeout) controller.abort(timeout);
          },
          onResponseStart(_controller, status, fields) {
            head = [status, fields];
          },
          onResponseData: (_controller, chunk) => void chunks.push(chunk),
          onResponseEnd() {
            clearTimeout(timer);
            resolve(textResponse(...head, chunks));
          },
          onResponseError(_controller, cause) {
            clearTimeout(timer);
            reject(new TypeError("fetch failed", { cause }));
          },
        },
      );
    });
  };
}
