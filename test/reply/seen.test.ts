import { expect, test, vi } from "vitest";
import { PlatformError } from "../../lib/contract/errors.ts";
import { showSeen } from "../../lib/reply/seen.ts";

test("a sign's removal that waits for a rate limit does not outlast its host", { timeout: 10_000 }, async () => {
  const react = vi.fn().mockRejectedValue(new PlatformError("Slow down", { kind: "limited", retryAfterMs: 60_000 }));
  const host = new AbortController();
  const removing = showSeen({ adapter: { actions: { react } } }, { id: "1" }, false, { debug() {} }, host);
  await vi.waitFor(() => expect(react).toHaveBeenCalled());
  host.abort();
  await removing;
  expect(react).toHaveBeenCalledOnce();
});
