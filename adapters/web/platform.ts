import type { OwnServices } from "../../lib/config/bot.ts";
import type { Losing } from "../../lib/contract/account.ts";
import { createAdmit } from "./admit.ts";
import { openWeb } from "./context.ts";
import { createDownload } from "./files.ts";
import type { WebSettings } from "./options.ts";
import { createServer } from "./server.ts";
import { createShow } from "./show.ts";
import { withdrawing } from "./withdraw.ts";

export async function createPlatform(settings: WebSettings, services: OwnServices) {
  const web = await openWeb(settings, services);
  return {
    web,
    ...createShow(web),
    download: createDownload(web),
    admit: createAdmit(web),
    serve: createServer(web),
    withdrawing: <T>(who: Losing, change: () => Promise<T>) => withdrawing(web, who, change),
  };
}
