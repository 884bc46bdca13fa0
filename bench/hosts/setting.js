// What the hosts' benchmarks share: real stores behind their HTTP protocols, and the fakes, all on loopback.
import "../../testing/loopback-only.ts";
import { migrateDatabase } from "../../lib/hosts/node/migrate.ts";
import { serveGateway } from "../../test/support/gateway-server.ts";
import startStores from "../../test/support/real/global-setup.ts";
import { postgresUrl } from "../../test/support/real/postgres.ts";
import { redisUrl } from "../../test/support/real/redis.ts";
import { upstashToken } from "../../test/support/real/upstash-bridge.ts";
import { openFakes } from "../fakes.ts";

export async function inSetting(measure) {
  let ports;
  const stopStores = await startStores({ provide: (_name, value) => (ports = value) });
  const fakes = await openFakes();
  const gateway = await serveGateway(fakes.discord);
  const env = {
    ...fakes.env,
    MCP_URL: "",
    DATABASE_URL: postgresUrl(ports.postgres, "postgres"),
    NEON_FETCH_ENDPOINT: `http://127.0.0.1:${ports.neon}/sql`,
    UPSTASH_REDIS_REST_URL: `http://127.0.0.1:${ports.upstash}`,
    UPSTASH_REDIS_REST_TOKEN: upstashToken(1),
  };
  try {
    await migrateDatabase(env);
    await measure({ env, fakes, redisUrl: redisUrl(ports.redis, 1) });
  } finally {
    await gateway.close();
    fakes.close();
    await stopStores();
  }
}
