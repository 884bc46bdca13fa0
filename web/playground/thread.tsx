import { CornerDownRight } from "lucide-react";
import {
  BOT_NAME,
  COMMAND,
  type MessageView,
  mentionPattern,
  PEOPLE,
  type Person,
  type ThreadView,
  type Verdict,
} from "../../testing/playground/protocol.ts";
import { Button } from "../components/button.tsx";
import { Markdown } from "../components/markdown.tsx";
import { Message } from "../components/message.tsx";
import { Notice } from "../components/notice.tsx";
import { CommentForm, Thumbs } from "../components/rating.tsx";
import { FileLink, Reactions } from "./attachments.tsx";
import { Card } from "./card.tsx";
import { Tasks } from "./tasks.tsx";

const ADDRESSING = new RegExp(`${mentionPattern().source}|@(?:You|Teammate)\\b|^${COMMAND}\\b`, "i");

interface MessageActions {
  onPress(id: string, label: string): void;
  onRedeliver(id: string): void;
  /** Who acts. */
  person: Person;
  onRate(id: string, verdict: Verdict): void;
  onComment(id: string, text: string): Promise<unknown>;
}

interface ThreadProps extends MessageActions {
  thread: ThreadView;
  isLatest: boolean;
  isSelected: boolean;
  onReply(): void;
}

/** Replies are shown in place, not behind a click as on the platforms, so that an answer is seen as it streams. */
export function Thread({ thread, isLatest, isSelected, onReply, ...actions }: ThreadProps) {
  const { root, replies, acceptsReplies, status } = thread;
  return (
    <div className="thread" data-latest={isLatest} data-selected={isSelected}>
      <ThreadMessage message={root} {...actions} />
      {replies.length > 0 && (
        <div className="replies">
          {replies.map((reply) => (
            <ThreadMessage key={reply.id} message={reply} {...actions} />
          ))}
        </div>
      )}
      {(acceptsReplies || status) && (
        <div className="thread-footer">
          {acceptsReplies && (
            <Button variant="ghost" size="small" icon={CornerDownRight} aria-pressed={isSelected} onClick={onReply}>
              Reply in thread
            </Button>
          )}
          {status && <span className="typing">{`${BOT_NAME} ${status}`}</span>}
        </div>
      )}
    </div>
  );
}

function ThreadMessage({
  message,
  person,
  onPress,
  onRedeliver,
  onRate,
  onComment,
}: { message: MessageView } & MessageActions) {
  const { id, author, sentAt, title, markdown, streaming, visibleTo, problem } = message;
  const { card, tasks = [], files = [], reactions = [] } = message;
  const isBot = author === "bot";
  return (
    <Message
      author={isBot ? BOT_NAME : PEOPLE[author]}
      isBot={isBot}
      sentAt={sentAt}
      streaming={streaming}
      note={visibleTo && `Only visible to ${visibleTo === "you" ? "you" : PEOPLE[visibleTo]}`}
    >
      {title && (
        <h3 className="post-title" dir="auto">
          {title}
        </h3>
      )}
      {tasks.length > 0 && <Tasks tasks={tasks} />}
      {markdown && <Markdown text={markdown} highlight={ADDRESSING} isStreaming={streaming} />}
      {card && <Card {...card} onPress={(label) => onPress(id, label)} />}
      {files.map((file) => (
        <FileLink key={file.url} {...file} />
      ))}
      {reactions.length > 0 && <Reactions emoji={reactions} />}
      {message.isRateable && (
        <div className="rate">
          <Thumbs verdict={message.ratings?.[person]} onRate={(verdict) => onRate(id, verdict)} />
        </div>
      )}
      {message.forms?.[person] && (
        <CommentForm onSend={(text) => onComment(id, text)} onSkip={() => onComment(id, "")} />
      )}
      {problem && (
        <Notice tone="error">
          {problem}{" "}
          {!isBot && (
            <button type="button" onClick={() => onRedeliver(id)}>
              Send again
            </button>
          )}
        </Notice>
      )}
    </Message>
  );
}
