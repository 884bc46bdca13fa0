import * as z from "zod";
import type { Received } from "../../lib/contract/webhook.ts";
import { parsePayload } from "../../lib/support/parse.ts";
import { readClick } from "./click.ts";
import { normaliseCommand, slashCommand } from "./command.ts";
import { createEventReader, groupDMOf } from "./events.ts";
import { asExternal } from "./external.ts";
import type { Hurry } from "./hurry.ts";
import { groupDMNamed, type SlackPlace } from "./place.ts";
import type { Tenancy } from "./tenancy.ts";
import type { App } from "./workspace.ts";

const LAST_RETRY = 3;
const NOT_INSTALLED = "This app is not set up for your workspace. Ask whoever runs it for an install link.";

const envelope = z.object({ type: z.string(), challenge: z.string().optional() });

const privately = (text: string) => ({ response_type: "ephemeral", text });

export type PayloadReader = ReturnType<typeof createPayloadReader>;

/** Reads what Slack sends, whether it came in a webhook or over the socket. */
export function createPayloadReader({ rules }: App, tenancy: Tenancy) {
  const readEvent = createEventReader(rules, tenancy);

  /** Slack keeps commands to the workspaces that installed the app, so without its answer they count as the bot's own. */
  async function isForeign({ team_id: team, enterprise_id: enterprise }: z.infer<typeof slashCommand>, hurry: Hurry) {
    if (!tenancy.hasOneToken) return false;
    const self = await hurry(tenancy.workspace(team).directory.self()).catch(() => undefined);
    return Boolean(self?.team_id && self.team_id !== team && !(enterprise && enterprise === self.enterprise_id));
  }

  return {
    async event(payload: unknown, retry: number, hurry: Hurry): Promise<Received<SlackPlace>> {
      const { type, challenge } = parsePayload(envelope, payload);
      if (type === "url_verification") return { ack: { challenge } };
      const isLastTry = retry >= LAST_RETRY;
      const message = type === "event_callback" ? await readEvent(payload, { hurry, isLastTry }) : undefined;
      const privateChannel = groupDMOf(payload);
      const where = message ?? privateChannel;
      if (!where || !(await tenancy.serves(where.workspaceId, hurry))) return {};
      if (!message) return { privateChannel };
      // A last try that fails is answered with a notice, which nobody expects for a change.
      return {
        message,
        privateChannel,
        mayRepeat: retry > 0,
        isLastTry: isLastTry && !message.isEdit && !message.isDeleted,
      };
    },

    async command(fields: unknown, hurry: Hurry): Promise<Received<SlackPlace>> {
      const command = parsePayload(slashCommand, fields);
      const message = normaliseCommand(command);
      if (!(await tenancy.serves(message.workspaceId, hurry))) return { ack: privately(NOT_INSTALLED) };
      return {
        message: (await isForeign(command, hurry)) ? asExternal(message) : message,
        privateChannel: groupDMNamed(command.channel_name, message),
        // Shows the command in the channel, so that the answer does not stand there without its question.
        ack: { response_type: "in_channel" },
        isLastTry: true,
        decline: privately,
      };
    },

    async interaction(payload: unknown, hurry: Hurry): Promise<Received<SlackPlace>> {
      const click = readClick(payload, rules.agentView);
      if (!click || !(await tenancy.serves(click.message.workspaceId, hurry))) return {};
      const { message, privateChannel, ...evidence } = click;
      const { markExternal } = tenancy.workspace(message.workspaceId);
      // There is no `decline`, because Slack shows nothing of a click's acknowledgement.
      return {
        message: await markExternal(message, { ...evidence, hurry, isLastTry: true }),
        privateChannel,
        isLastTry: true,
      };
    },
  };
}
