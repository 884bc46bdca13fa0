import { User } from "lucide-react";
import type { ReactNode } from "react";
import { Badge } from "./badge.tsx";
import { Logo } from "./logo.tsx";

const clock = new Intl.DateTimeFormat(undefined, { hour: "numeric", minute: "2-digit" });

interface MessageProps {
  author: string;
  isBot: boolean;
  sentAt: number;
  streaming?: boolean;
  /** A few quiet words after the time. */
  note?: string;
  children: ReactNode;
}

export function Message({ author, isBot, sentAt, streaming, note, children }: MessageProps) {
  const time = new Date(sentAt);
  return (
    <article className="message" data-bot={isBot} aria-label={`Message from ${author}`} aria-busy={streaming}>
      {isBot ? (
        <Logo />
      ) : (
        <span className="avatar">
          <User />
        </span>
      )}
      <div className="message-main">
        <header>
          <strong>{author}</strong>
          {isBot && <Badge>App</Badge>}
          <time dateTime={time.toISOString()}>{clock.format(time)}</time>
          {note && <span>· {note}</span>}
        </header>
        {children}
      </div>
    </article>
  );
}
