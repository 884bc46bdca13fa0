import { baseOf } from "../../../lib/support/mount.ts";
import { describeRoutes } from "../openapi.ts";
import { type Route, route } from "../route.ts";
import { channelRoutes } from "./channels.ts";
import { chatRoutes } from "./chat.ts";
import { exportRoute } from "./export.ts";
import { fileRoutes } from "./files.ts";
import { inviteRoutes } from "./invites.ts";
import { messageRoutes } from "./messages.ts";
import { peopleRoutes } from "./people.ts";
import { ratingRoutes } from "./ratings.ts";
import { searchRoute } from "./search.ts";
import { sessionRoutes } from "./sessions.ts";
import { signInRoutes } from "./sign-in.ts";
import { todoRoutes } from "./todos.ts";
import { transcriptionRoute } from "./transcription.ts";

export const ROUTES: Route[] = [
  ...chatRoutes,
  ...sessionRoutes,
  ...signInRoutes,
  ...inviteRoutes,
  ...peopleRoutes,
  ...channelRoutes,
  searchRoute,
  ...todoRoutes,
  ...messageRoutes,
  ...ratingRoutes,
  ...fileRoutes,
  transcriptionRoute,
  exportRoute,
  route(
    {
      method: "GET",
      path: "/api/web/openapi.json",
      summary: "This description",
      gives: "application/json",
      isPublic: true,
    },
    async ({ c }) => ({ ...describeRoutes(ROUTES), servers: [{ url: baseOf(c.req.raw) || "/" }] }),
  ),
];
