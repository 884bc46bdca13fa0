import type { Losing } from "../../lib/contract/account.ts";
import type { Attachment } from "../../lib/contract/attachment.ts";
import type { MembershipSearch } from "../../lib/contract/directory.ts";
import { admit, type OperatorsWish } from "../../web/server/admit.ts";
import { rolesToday } from "../../web/server/callers.ts";
import { openWeb, type WebServices } from "../../web/server/context.ts";
import { readFile } from "../../web/server/files.ts";
import type { WebSettings } from "../../web/server/options.ts";
import { createServer } from "../../web/server/server.ts";
import { createNaming } from "../../web/server/store/naming.ts";
import { withdrawing } from "../../web/server/withdraw.ts";
import { createShow } from "./show.ts";

/** All that loads on first use. */
export async function createPlatform(settings: WebSettings, services: WebServices) {
  const web = await openWeb(settings, services);
  return {
    web,
    ...createShow(web),
    naming: createNaming(services.stores.db, `${services.botId}/${services.name}`),
    serve: createServer(web),
    admit: async (wish: OperatorsWish, request: Request) => Response.json(await admit(web, wish, request)),
    memberships: (userId: string, { among = [], earlierRoles }: MembershipSearch) =>
      Promise.all(
        among.map(async (workspaceId) => ({
          workspaceId,
          roles: await rolesToday(web, userId, workspaceId, earlierRoles),
        })),
      ),
    withdrawing: <T>(who: Losing, change: () => Promise<T>) => withdrawing(web, who, change),
    download: (file: Attachment) => readFile(web, file),
  };
}
