import type { Content } from "../../contract/content.ts";
import type { Button, Panel } from "../../contract/page.ts";
import { type Asking, type Call, hasFailed, type JobRequest, openRequestsOf, type Request } from "../../store/run.ts";
import { clip, joinLines, spelledOut, wellFormed } from "../../support/text.ts";
import { spanOf } from "../../support/time.ts";
import type { Delivery } from "../delivery.ts";

const MAX_CODE_CHARS = 1500;
const MAX_NAME_CHARS = 100;

export const APPROVE = "yes";
export const DENY = "no";

const DECISIONS: Button[] = [
  { label: "Approve", choice: APPROVE, tone: "primary" },
  { label: "Deny", choice: DENY, tone: "danger" },
];

export const callKey = ({ id }: Call) => `call-${id}`;

/** A job's card takes the place of the post that said that its tool runs. */
export const cardKey = ({ call, request }: Asking) =>
  request.kind === "job" ? callKey(call) : `request-${request.id}`;

export const nameOf = (call: Call): string => clip(wellFormed(call.displayName).replace(/\s+/g, " "), MAX_NAME_CHARS);

export const choicesOf = (call: Call): string[] =>
  ((call.input as { choices?: string[] }).choices ?? []).map((each) => each.trim());

/** JSON in which nothing can hide: backticks, and characters that are invisible or reorder text, are escaped. */
const visibleJson = (value: unknown, indent?: number): string =>
  (JSON.stringify(value, undefined, indent) ?? "").replace(
    /[`\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu,
    spelledOut,
  );

const panelContent = (panel: Panel): Content => ({
  text: joinLines([panel.title, panel.note, panel.text, panel.code]),
  plain: true,
  panel,
});

function verdict({ status, decidedBy, answer }: Request): string {
  const by = clip(decidedBy?.name ?? decidedBy?.userId ?? "", MAX_NAME_CHARS);
  if (status === "answered") return clip(`${by} answered: ${answer}`, 300);
  if (status === "approved" || status === "denied") return `${status === "approved" ? "Approved" : "Denied"} by ${by}.`;
  return status === "expired" ? "Expired with no response." : "Withdrawn.";
}

/** A request's card, after the posts that hold what does not fit on it. */
export function requestCards(call: Call, request: Request, threadId: string, whoDecides: string): Content[] {
  const isOpen = request.status === "open";
  const withButtons = (buttons: Button[]) =>
    isOpen && buttons.length ? { requestId: request.id, threadId, buttons } : undefined;
  if (request.kind === "question") {
    const buttons = choicesOf(call).map((label, index) => ({ label: wellFormed(label), choice: String(index) }));
    const hint = buttons.length ? "Pick one, or type your answer." : "Type your answer.";
    const text = wellFormed((call.input as { question: string }).question.trim());
    return [
      panelContent({ title: "Question", text, note: isOpen ? hint : verdict(request), request: withButtons(buttons) }),
    ];
  }
  const [indented, compact] = [visibleJson(request.input, 2), visibleJson(request.input)];
  // Indenting a deep input multiplies its length by its depth.
  const input = indented.length > MAX_CODE_CHARS + 3 * compact.length ? compact : indented;
  const fits = input.length <= MAX_CODE_CHARS;
  const card = panelContent({
    title: isOpen ? `Run ${nameOf(call)}?` : nameOf(call),
    text:
      joinLines([
        call.displayName !== call.toolName && `Tool: ${clip(call.toolName, MAX_NAME_CHARS)}`,
        request.isRepeat && "An earlier call of this tool may have taken effect already.",
        !fits && "Its whole input is above.",
      ]) || undefined,
    code: fits ? input : undefined,
    note: isOpen ? `${whoDecides} may decide.` : verdict(request),
    request: withButtons(DECISIONS),
  });
  return fits || !isOpen ? [card] : [{ text: `\`\`\`json\n${input}\n\`\`\``, plain: false }, card];
}

const JOB_ENDS: Partial<Record<Request["status"], string>> = {
  answered: "Its result has come.",
  expired: "Timed out with no result.",
};

export function jobCard({ title, status, askedAt, expiresAt }: JobRequest): Content {
  if (status !== "open")
    return panelContent({
      title: `Waited for ${title}`,
      note: JOB_ENDS[status] ?? "Withdrawn. It may still be running.",
    });
  const note = `It times out after ${spanOf(expiresAt - askedAt)}. Say stop to withdraw it.`;
  return panelContent({ title: `Waiting for ${title}`, note });
}

/** Results and errors are left out: they are for the model, and may hold what the channel should not see. */
export function callState(call: Call, durationMs = 0): string {
  if (!call.output) return call.delegate && openRequestsOf(call.delegate).length ? "Paused" : "Running…";
  if (call.isUnknown) return "Outcome unknown";
  if (hasFailed(call)) return call.isRefused ? "Not run" : "Failed";
  return durationMs < 100 ? "Done" : `Done in ${(durationMs / 1000).toFixed(1)} s`;
}

export const argsSummary = (call: Call): string => clip(visibleJson(call.input), 200);

export const callCard = (call: Call, state: string): Content =>
  panelContent({ title: nameOf(call), code: argsSummary(call), note: state });

/** Lets this turn edit the card that an earlier one posted. */
export function adoptCard(delivery: Delivery, asking: Asking): void {
  if (asking.request.cardId) delivery.adopt(cardKey(asking), asking.request.cardId);
}
