import { expect, onTestFailed, onTestFinished, test } from "vitest";
import { improveAnAnswer, JOURNEY_ENV } from "../browser/console-journey.ts";
import { visitorOf } from "../browser/web.ts";
import { serveFakes } from "../support/serve-fakes.ts";
import { migratedRealStores } from "../support/stores.ts";
import type { HostUnderTest } from "./support/host.ts";

export function servesConsole(host: HostUnderTest) {
  test(`${host.name}: the console works in a browser, from a bad rating to a better answer`, async () => {
    const [fakes, stores] = await Promise.all([serveFakes(), migratedRealStores(), host.build()]);
    const env = { ...stores, ...fakes.env, ...fakes.mcp.env, ...JOURNEY_ENV, DISCORD_GATEWAY: "false" };
    const { urls, stop, logs } = await host.deploy(env);
    const [faults, closers] = [[], [stop, fakes.close]];
    onTestFailed(() => console.log(logs()));
    onTestFinished(async () => {
      for (const close of closers) await close();
    });
    for (const url of urls) expect((await fetch(`${url}/api/health`)).status).toBe(200);
    // Where there are two instances, the operator uses one and the platforms the other.
    const visit = visitorOf(urls[0], null, faults, closers);
    const send = async (sent) => expect(new Set(await fakes.send(urls[1], sent))).toEqual(new Set([200]));
    await improveAnAnswer({ ...fakes, visit, send, origin: urls[0] });
    expect(faults).toEqual([]);
  });
}
