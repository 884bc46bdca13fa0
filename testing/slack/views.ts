import type { Sent } from "../platform/types.ts";
import { type Fields, isFields, randomHex } from "../platform/values.ts";
import type { Methods } from "./chat-methods.ts";
import { labelOf, readBlocks } from "./content.ts";
import { ensure } from "./errors.ts";
import type { SlackWebhooks } from "./webhooks.ts";
import type { Workspace } from "./workspace.ts";

const TRIGGER_MS = 3000;
const MAX_TITLE_CHARS = 24;
const MAX_METADATA_CHARS = 3000;

const inputOf = (view: Fields | undefined) => readBlocks(view?.blocks)?.find(({ type }) => type === "input");

export const viewMethods = {
  "views.open"(workspace, { trigger_id: id, view }) {
    const trigger = workspace.commands.get(String(id));
    ensure(trigger, "invalid_trigger_id");
    ensure(Date.now() - trigger.issuedAt < TRIGGER_MS, "expired_trigger_id");
    ensure(isFields(view) && view.type === "modal" && (view.submit || !inputOf(view)), "invalid_arguments");
    const titles = [view.title, view.submit, view.close].map((text) => labelOf({ text }));
    ensure(titles[0] && titles.every(({ length }) => length <= MAX_TITLE_CHARS), "invalid_arguments");
    ensure(String(view.private_metadata ?? "").length <= MAX_METADATA_CHARS, "invalid_arguments");
    workspace.forms.set(trigger.user, view);
    workspace.transcript.announceChange();
    return { view };
  },
} satisfies Methods;

/** What people do with a form that has one text field. */
export function createSlackForms(workspace: Workspace, webhooks: SlackWebhooks) {
  function openForm(user = workspace.userId): string | undefined {
    const input = inputOf(workspace.forms.get(user));
    return input && labelOf({ text: input.label });
  }

  function submitForm(text: string, user = workspace.userId): Sent {
    const view = workspace.forms.get(user);
    const input = inputOf(view);
    if (!isFields(input?.element)) throw new Error("The person has no form open.");
    workspace.forms.delete(user);
    workspace.transcript.announceChange();
    const typed = { [String(input.element.action_id)]: { type: input.element.type, value: text || null } };
    const id = `${workspace.nextTs()}.${randomHex(32)}`;
    const payload = JSON.stringify({
      type: "view_submission",
      api_app_id: workspace.app.id,
      team: { id: workspace.teamId },
      user: { id: user, team_id: workspace.foreignTeamOf(user) ?? workspace.teamId },
      trigger_id: id,
      view: { ...view, state: { values: { [String(input.block_id)]: typed } } },
    });
    const form = String(new URLSearchParams({ payload }));
    return {
      ...{ id, channel: "", room: "" },
      webhooks: async () => [await webhooks.sign(form, { contentType: "application/x-www-form-urlencoded" })],
      acknowledge: async () => {},
    };
  }

  return { openForm, submitForm };
}
