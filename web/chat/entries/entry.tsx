import { Lock } from "lucide-react";
import { memo } from "react";
import { Badge } from "../../components/badge.tsx";
import { Boundary } from "../../components/boundary.tsx";
import { CopyButton } from "../../components/copy-button.tsx";
import { Markdown } from "../../components/markdown.tsx";
import { Message } from "../../components/message.tsx";
import { Notice } from "../../components/notice.tsx";
import { speakerName, useSession } from "../context.ts";
import { Controls } from "./controls.tsx";
import { MessageBody } from "./message-body.tsx";
import { Reply, type RowProps, Working } from "./reply.tsx";

const dayOf = (at: number) => new Date(at).toDateString();

export const EntryRow = memo(function EntryRow(props: RowProps) {
  const { entry, previous, showsTime } = props;
  const startsDay = showsTime && dayOf(entry.at) !== dayOf(previous?.at ?? Date.now());
  return (
    <>
      {startsDay && (
        <p className="day">
          {dayOf(entry.at) === dayOf(Date.now())
            ? "Today"
            : new Date(entry.at).toLocaleDateString(undefined, { dateStyle: "long" })}
        </p>
      )}
      <Boundary fallback={<Notice tone="error">This message cannot be shown.</Notice>}>
        <Content {...props} />
      </Boundary>
    </>
  );
});

function Content({ entry, ...rest }: RowProps) {
  const { botName } = useSession();
  const sentAt = rest.showsTime ? entry.at : undefined;
  if (entry.kind === "reply") return <Reply entry={entry} {...rest} />;
  if (entry.kind === "notice") {
    const note = entry.isPrivate && (
      <Badge>
        <Lock />
        Only you can see this
      </Badge>
    );
    return (
      <Message author={botName} isBot sentAt={sentAt} note={note}>
        {entry.isPlain ? <p className="plain">{entry.text}</p> : <Markdown text={entry.text} />}
        {entry.controls?.length ? <Controls entryId={entry.id} controls={entry.controls} /> : null}
        {entry.text && (
          <div className="actions" data-shown={false} data-aside>
            <CopyButton label="Copy message" text={entry.text} />
          </div>
        )}
      </Message>
    );
  }
  const status = entry.revision === 0 ? "Sending…" : rest.isQueued ? "Seen" : entry.isEdited && "Edited";
  return (
    <Message
      author={entry.author.name}
      authorId={entry.author.id}
      isAdmin={entry.author.isAdmin}
      isBot={false}
      sentAt={sentAt}
      note={status && <span className="sending">{status}</span>}
    >
      <MessageBody entry={entry} />
    </Message>
  );
}

/** Stands where the reply will, until the model's first output. */
export function Thinking({ agent }: { agent: string | undefined }) {
  const session = useSession();
  return (
    <Message author={speakerName(session, agent)} isBot streaming>
      <Working />
    </Message>
  );
}
