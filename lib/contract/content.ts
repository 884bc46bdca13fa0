import type { CardElement } from "chat";
import type { Panel, Ping, Progress } from "./page.ts";
import type { ShownReply } from "./reply.ts";

/** What a handler may post. A string is Markdown, and `raw` is sent as written. */
export type Postable = string | { markdown: string } | { raw: string } | CardElement | { card: CardElement };

export interface Content {
  /** With a card, a panel or a file, what is shown if the platform refuses that. */
  text: string;
  /** Left out, the adapter's `textFormat` decides. */
  plain?: boolean;
  card?: CardElement;
  panel?: Panel;
  /** A stored artifact to upload. */
  file?: { id: string; name: string };
  progress?: Progress | undefined;
  ping?: Ping | undefined;
  /** It is, or may become, the answer. */
  isAnswer?: boolean | undefined;
  reply?: ShownReply | undefined;
}
