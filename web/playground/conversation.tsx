import { CornerDownRight, X } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { BOT_NAME, COMMAND, type Place, type Platform, type ThreadView } from "../../testing/playground/protocol.ts";
import { Button, IconButton } from "../components/button.tsx";
import { Composer } from "./composer.tsx";
import {
  excerptOf,
  hintFor,
  openingText,
  PREFIXES,
  prefixOf,
  togglePrefix,
  withOnePrefix,
  withoutPrefix,
} from "./drafts.ts";
import { MessageLog } from "./message-log.tsx";
import { click, redeliver, sendMessage } from "./server.ts";
import { Thread } from "./thread.tsx";
import { Welcome } from "./welcome.tsx";

const COMPOSER_LABELS = { channel: "Message #general", dm: `Message ${BOT_NAME}` };

interface ConversationProps {
  platform: Platform;
  place: Place;
  /** Undefined until the server has answered. */
  threads: ThreadView[] | undefined;
  isDemo: boolean;
  online: boolean;
}

export function Conversation({ platform, place, threads, isDemo, online }: ConversationProps) {
  const input = useRef<HTMLTextAreaElement>(null);
  const [text, setText] = useState(openingText(place));
  const [replyToId, setReplyToId] = useState<string>();
  const [error, setError] = useState<string>();
  // Looked up each time, because a restarted server has forgotten its threads.
  const replyTo = threads?.find(({ root }) => root.id === replyToId);
  const latest = latestActivity(threads ?? []);

  // Otherwise someone who tabs into the box would type in front of the mention.
  useEffect(() => {
    const end = openingText(place).length;
    input.current?.setSelectionRange(end, end);
  }, [place]);

  function edit(next: string) {
    setText(next);
    setError(undefined);
    input.current?.focus();
  }

  function moveTo(thread: ThreadView | undefined) {
    setReplyToId(thread?.root.id);
    edit(openingText(place, thread) + withoutPrefix(text));
  }

  async function send() {
    const blank = openingText(place, replyTo);
    edit(blank);
    const failure = await sendMessage(platform, { place, thread: replyTo?.root.id, text });
    setError(failure);
    if (failure) setText((current) => (current === blank ? text : current));
  }

  return (
    <>
      <MessageLog label="Messages" followKey={latest.ownMessageId}>
        {!threads && <p className="connecting">Connecting…</p>}
        {threads?.length === 0 && (
          <Welcome
            place={place}
            isDemo={isDemo}
            disabled={!online}
            onPick={(example) => sendMessage(platform, { place, text: example }).then(setError)}
          />
        )}
        {threads?.map((thread) => (
          <Thread
            key={thread.root.id}
            thread={thread}
            isLatest={thread === latest.thread}
            isSelected={thread === replyTo}
            onReply={() => moveTo(thread === replyTo ? undefined : thread)}
            onPress={(id, label) => click(platform, id, label).then(setError)}
            onRedeliver={(id) => redeliver(platform, id).then(setError)}
          />
        ))}
      </MessageLog>
      <Composer
        ref={input}
        label={replyTo ? "Reply in thread" : COMPOSER_LABELS[place]}
        value={text}
        canSend={online && withoutPrefix(text).trim() !== ""}
        hint={hintFor(text, place, replyTo)}
        error={error}
        onChange={(typed) => edit(withOnePrefix(typed))}
        onSend={send}
        onEscape={replyTo && (() => moveTo(undefined))}
        context={
          replyTo && (
            <div className="reply-context">
              <CornerDownRight />
              <span>In thread: {excerptOf(replyTo.root.markdown || (replyTo.root.card?.parts[0]?.text ?? ""))}</span>
              <IconButton label="Leave thread" icon={X} size="small" onClick={() => moveTo(undefined)} />
            </div>
          )
        }
        tools={PREFIXES.filter((prefix) => (prefix === COMMAND ? !replyTo : place === "channel")).map((prefix) => (
          <Button
            key={prefix}
            variant="ghost"
            size="small"
            aria-pressed={prefixOf(text) === prefix}
            onClick={() => edit(togglePrefix(text, prefix))}
          >
            {prefix === COMMAND ? COMMAND : "@ Mention"}
          </Button>
        ))}
      />
    </>
  );
}

/** The thread that was written in last, and the person's own last message. */
function latestActivity(threads: ThreadView[]) {
  const inOrder = threads
    .flatMap((thread) => [thread.root, ...thread.replies].map((message) => ({ thread, message })))
    .sort((a, b) => a.message.sentAt - b.message.sentAt);
  return {
    thread: inOrder.at(-1)?.thread,
    ownMessageId: inOrder.findLast(({ message }) => message.author === "you")?.message.id,
  };
}
