export type ReplyStatus = "pending" | "streaming" | "waiting_for_user" | "completed" | "error";

export type RequestStatus = "open" | "approved" | "denied" | "answered" | "expired" | "cancelled";

/** A tool call holds only the id under which its input and output can be fetched. */
export type ChainStep =
  | { type: "text"; text: string }
  | {
      type: "tool";
      id: string;
      toolName: string;
      displayName: string;
      status: "running" | "waiting" | "done" | "error";
    };

export type ReplyPart =
  | { type: "user_message"; text: string; sender: string }
  | { type: "reasoning"; text: string; state: "streaming" | "completed" }
  | { type: "chain"; steps: ChainStep[] }
  | { type: "terminal"; id: string; command: string; output: string }
  | {
      type: "confirmation";
      id: string;
      requestId: string;
      toolName: string;
      displayName: string;
      /** What the tool will get. */
      input: unknown;
      /** An earlier call of this tool may have taken effect already. */
      isRepeat?: boolean | undefined;
      /** Left out: the platform's default. */
      approvers?: string[] | undefined;
      status: RequestStatus;
      decidedBy?: string | undefined;
      decidedByName?: string | undefined;
    }
  | {
      type: "ask_user_question";
      requestId: string;
      question: string;
      choices: string[];
      status: RequestStatus;
      answer?: string | undefined;
    }
  | { type: "subagent"; agent: string; task: string; parts: ReplyPart[] }
  | { type: "text"; text: string }
  | { type: "error"; reference: string }
  | { type: "context"; inputTokens: number; outputTokens: number; windowShare?: number | undefined };

export interface Trace {
  reference: string;
  status: ReplyStatus;
  agent?: string | undefined;
  parts: ReplyPart[];
  artifacts: { id: string; name: string; mimeType: string }[];
}

export interface ToolCallDetail {
  id: string;
  toolName: string;
  input: unknown;
  /** What the model was given. */
  output: unknown;
  /** The tool's whole result as text, up to the limit for a trace. */
  raw: string;
  durationMs: number;
}
