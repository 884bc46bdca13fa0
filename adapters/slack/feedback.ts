// Slack's feedback buttons, and the form that asks what was wrong.
import type { ContextActionsBlock, ModalView } from "@slack/web-api";
import * as z from "zod";
import type { Message } from "../../lib/contract/message.ts";
import { MAX_COMMENT_CHARS, type Rating } from "../../lib/contract/rating.ts";
import { loose } from "../../lib/support/fields.ts";
import { readJson } from "../../lib/support/parse.ts";
import type { SlackApi } from "./api.ts";

export const RATE_ACTION = "threadline_rate";
const COMMENT = "threadline_comment";
const VALUE = /^(good|bad)\|([\da-f]{12})$/;

const words = (text: string) => ({ type: "plain_text" as const, text });

export const feedbackBlock = (reference: string): ContextActionsBlock => ({
  type: "context_actions",
  elements: [
    {
      type: "feedback_buttons",
      action_id: RATE_ACTION,
      positive_button: { text: words("Good answer"), value: `good|${reference}` },
      negative_button: { text: words("Bad answer"), value: `bad|${reference}` },
    },
  ],
});

/** The turn that a message's feedback buttons name, which shows whose it is even where Slack drops its metadata. */
export function ratedTurnIn(blocks: unknown): string | undefined {
  const buttons = Array.isArray(blocks) ? blocks.at(-1)?.elements?.[0] : undefined;
  return buttons?.action_id === RATE_ACTION ? VALUE.exec(buttons.positive_button?.value)?.[2] : undefined;
}

/** The rating that a form was opened for. Slack hands it back with the comment, and shows it to nobody. */
const formsRating = z.object({
  workspaceId: z.string(),
  channelId: z.string(),
  isDM: z.boolean(),
  author: z.object({ userId: z.string(), isExternal: z.boolean().optional() }),
  of: z.object({ reference: z.string() }),
});

const commentForm = (rating: z.infer<typeof formsRating>): ModalView => ({
  type: "modal",
  callback_id: COMMENT,
  private_metadata: JSON.stringify(rating),
  title: words("Thanks for the rating"),
  submit: words("Send"),
  close: words("Skip"),
  blocks: [
    {
      type: "input",
      block_id: COMMENT,
      optional: true,
      label: words("What was wrong?"),
      hint: words("For whoever runs the bot. It is not posted here."),
      element: { type: "plain_text_input", action_id: COMMENT, multiline: true, max_length: MAX_COMMENT_CHARS },
    },
  ],
});

/** The rating that a press on a feedback button stands for. The press's id is its trigger, which may open a form. */
export function ratingOf(
  api: SlackApi,
  { id, workspaceId, channelId, isDM, author, action }: Message,
): Rating | undefined {
  const [, verdict, reference] = VALUE.exec(action?.value ?? "") ?? [];
  if (!reference) return undefined;
  const { userId, isExternal } = author;
  const rating = { workspaceId, channelId, isDM, author: { userId, isExternal }, of: { reference } };
  if (verdict === "good") return { ...rating, isGood: true };
  const askForComment = () => api.call("views.open", { trigger_id: id, view: commentForm(rating) });
  return { ...rating, isGood: false, askForComment };
}

const byId = <Inner extends z.ZodType>(inner: Inner) => z.object({ [COMMENT]: inner });

const submission = z.object({
  type: z.literal("view_submission"),
  view: z.object({
    callback_id: z.literal(COMMENT),
    private_metadata: z
      .string()
      .transform((json) => readJson(json))
      .pipe(formsRating),
    state: z.object({ values: byId(byId(z.object({ value: loose(z.string()) }))) }),
  }),
});

/** The rating again, with its comment, if the payload is the sending of that form. */
export function readComment(payload: unknown): Rating | undefined {
  const view = submission.safeParse(payload).data?.view;
  return view && { ...view.private_metadata, isGood: false, comment: view.state.values[COMMENT][COMMENT].value };
}
