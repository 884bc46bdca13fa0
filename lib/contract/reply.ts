export type ReplyStatus = "pending" | "streaming" | "waiting_for_user" | "completed" | "error";

/** What a run can wait for. A job is `answered` by its result. */
export type RequestKind = "approval" | "question" | "job";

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
      /** With `error`: it never ran, because a person denied it or for another reason. */
      refusal?: "denied" | "other" | undefined;
    };

/** A page or a document that the model drew on. All its words are a stranger's. */
export interface SourcePart {
  type: "source";
  /** A page's address, always http or https. A document has none. */
  url?: string | undefined;
  title?: string | undefined;
  filename?: string | undefined;
  mediaType?: string | undefined;
  /** The answer refers to it. Otherwise it was only found. */
  isCited: boolean;
}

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
  | { type: "job"; id: string; title: string; status: RequestStatus; expiresAt: number }
  | { type: "subagent"; agent: string; task: string; parts: ReplyPart[] }
  | SourcePart
  | { type: "text"; text: string }
  | { type: "error"; reference: string }
  | {
      type: "context";
      inputTokens: number;
      outputTokens: number;
      /** How many of the input tokens the provider read from its cache. */
      cachedTokens?: number | undefined;
      windowShare?: number | undefined;
    };

export interface Trace {
  reference: string;
  status: ReplyStatus;
  agent?: string | undefined;
  parts: ReplyPart[];
  artifacts: { id: string; name: string; mimeType: string }[];
}

/** A reply for a platform that shows its parts. The closing text is its page's. */
export interface ShownReply extends Omit<Trace, "agent"> {
  agent: string;
  runId: string;
  /** The id of the message that it answers, and of the person who wrote that. */
  answers: string;
  requester: string;
  /** The reasoning that is still being written. */
  thinking: string;
  /** How many of its chain's steps, and of its reasoning parts, come from before its last wait for a person. */
  earlier?: { steps: number; reasonings: number } | undefined;
  /** Why it is taking longer, while it waits to be tried again. */
  delay?: string | undefined;
  /** Rises when it is to be stored. Within an edition, the text and `thinking` only grow. */
  edition: number;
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
