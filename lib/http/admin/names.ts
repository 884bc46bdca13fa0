import { HTTPException } from "hono/http-exception";
import { lateNames, namesOf, type Subject } from "../../operate/names.ts";
import { type AdminApp, viewerOf } from "./route.ts";

const MAX_SUBJECTS = 50;
const SUBJECT = /^([\w-]{1,40})\/([^/\p{Cc}]{0,300})\/([^\p{Cc}]{1,300})$/u;

function subjectsIn(given: string[] = []): Subject[] {
  if (given.length > MAX_SUBJECTS)
    throw new HTTPException(400, { message: `Ask for at most ${MAX_SUBJECTS} of each.` });
  return given.map((text) => {
    const [, adapter, workspaceId, id] = SUBJECT.exec(text) ?? [];
    if (adapter && id) return { adapter, id, workspaceId: workspaceId || undefined };
    throw new HTTPException(400, { message: "Name each as adapter/workspaceId/id. The workspace may be empty." });
  });
}

export function nameRoutes(app: AdminApp): void {
  /** Answers in the order of the question, with null for what has no name. */
  app.get("/names", async (c) => {
    const names = namesOf(c.env.bot);
    const [channels, people] = [subjectsIn(c.req.queries("channel")), subjectsIn(c.req.queries("person"))];
    const lateName = lateNames(viewerOf(c.env.bot));
    const [channel, person] = await Promise.all([
      Promise.all(channels.map(names.channel)),
      Promise.all(people.map(async (subject) => (await names.person(subject)) ?? lateName(subject))),
    ]);
    return c.json({ channel, person });
  });

  app.get("/names/channels", async (c) => c.json(await namesOf(c.env.bot).channels()));
}
