import { randomInt } from "node:crypto";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { createServer } from "node:net";

/** Below the ports that Linux, macOS and Windows give to outgoing connections and to `listen(0)`. */
const [FIRST, END] = [20_000, 32_768];

/**
 * A port that stays free until its server starts, and between that server's restarts. The UDP port of the same number is
 * held until this process ends, which keeps other test processes from picking it.
 */
export async function freePort(pick = () => randomInt(FIRST, END)): Promise<number> {
  for (;;) {
    const port = pick();
    const [claim, probe] = [createSocket("udp4").unref(), createServer()];
    try {
      await once(claim.bind(port, "127.0.0.1"), "listening");
      await once(probe.listen(port, "127.0.0.1"), "listening");
      await once(probe.close(), "close");
      return port;
    } catch (error) {
      claim.close();
      if ((error as NodeJS.ErrnoException).code !== "EADDRINUSE") throw error;
    }
  }
}
