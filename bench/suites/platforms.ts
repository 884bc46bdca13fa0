import { answerOf, errand } from "../errands.ts";
import { compare, prose } from "../measure.ts";
import { platformRoom } from "../rooms.ts";
import { withSession } from "../session.ts";

const suiteOf = (name: "slack" | "discord", title: string, longestMessage: number, userOf: () => string) =>
  withSession(async ({ stage, turn, fill, isLarge }) => {
    // A new person each time, so that a DM or a command has no history.
    const room = (opening?: "dm" | "command") => platformRoom(stage.origin, stage[name], opening, opening && userOf());
    const messages = isLarge ? 10_000 : 400;
    const long = await fill(room("dm"), messages);
    await compare(title, 21, {
      Mention: () => turn(room()),
      DM: () => turn(room("dm")),
      Command: () => turn(room("command")),
      "Reply in a thread": async () => turn(await fill(room(), 2)),
      [`DM after ${messages} messages`]: () => turn(long),
      [`Question of ${longestMessage} characters`]: () =>
        turn(room(), errand(undefined, { question: prose(longestMessage - 60) })),
      "Answer of 10000 characters": () => turn(room(), errand([answerOf(10_000)])),
    });
  });

let people = Date.now();

export const slack = suiteOf("slack", "Slack", 40_000, () => `U${people++}`);
export const discord = suiteOf("discord", "Discord", 4000, () => `120000${people++}`);
