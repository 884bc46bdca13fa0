import { ThumbsDown, ThumbsUp } from "lucide-react";
import type { SubmitEvent } from "react";
import { MAX_COMMENT_CHARS } from "../../lib/contract/rating.ts";
import { Button, IconButton } from "./button.tsx";
import { Field } from "./field.tsx";

const THUMBS = [
  { value: "good", label: "Good answer", icon: ThumbsUp },
  { value: "bad", label: "Bad answer", icon: ThumbsDown },
] as const;

type Verdict = (typeof THUMBS)[number]["value"];

export function Thumbs({ verdict, onRate }: { verdict: Verdict | undefined; onRate(verdict: Verdict): void }) {
  return THUMBS.map(({ value, ...button }) => (
    <IconButton
      key={value}
      {...button}
      className="thumb"
      size="small"
      aria-pressed={verdict === value}
      onClick={() => onRate(value)}
    />
  ));
}

export function CommentForm({ onSend, onSkip }: { onSend(text: string): void; onSkip(): void }) {
  function send(event: SubmitEvent<HTMLFormElement>) {
    event.preventDefault();
    onSend(String(new FormData(event.currentTarget).get("comment")));
  }
  return (
    <form className="comment-form" onSubmit={send}>
      <Field
        label="What was wrong?"
        name="comment"
        placeholder="Optional, for whoever runs the bot"
        maxLength={MAX_COMMENT_CHARS}
        autoFocus
      />
      <Button type="submit">Send comment</Button>
      <Button variant="ghost" onClick={onSkip}>
        Skip
      </Button>
    </form>
  );
}
