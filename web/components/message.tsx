import type { ReactNode } from "react";
import { Avatar } from "./avatar.tsx";
import { Badge } from "./badge.tsx";
import { Logo } from "./logo.tsx";

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });

interface MessageProps {
  author: string;
  authorId?: string;
  isAdmin?: boolean | undefined;
  isBot: boolean;
  /** Left out: no time is shown. */
  sentAt?: number;
  streaming?: boolean;
  /** A badge, or a few quiet words, after the time. */
  note?: ReactNode;
  children: ReactNode;
}

export function Message({ author, authorId, isAdmin, isBot, sentAt, streaming, note, children }: MessageProps) {
  return (
    <article className="message" data-bot={isBot} aria-label={`Message from ${author}`} aria-busy={streaming}>
      {isBot ? <Logo /> : <Avatar name={author} id={authorId} />}
      <div className="message-main">
        <header>
          <strong className="truncate" dir="auto">
            {author}
          </strong>
          {isAdmin && <Badge tone="accent">Admin</Badge>}
          {sentAt !== undefined && <time dateTime={new Date(sentAt).toISOString()}>{clock.format(sentAt)}</time>}
          {note && <span>{note}</span>}
        </header>
        {children}
      </div>
    </article>
  );
}
