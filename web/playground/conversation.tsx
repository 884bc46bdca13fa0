import { CornerDownRight, UserRound, X } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import {
  BOT_NAME,
  COMMAND,
  MAX_FILE_BYTES,
  MAX_FILES,
  MAX_TITLE_CHARS,
  type Person,
  type Place,
  type Platform,
  type ThreadView,
  TOO_MANY_FILES,
} from "../../testing/playground/protocol.ts";
import { Button, IconButton } from "../components/button.tsx";
import { AttachButton, AttachedFile } from "./attachments.tsx";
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
import { click, comment, rate, readFile, redeliver, sendMessage } from "./server.ts";
import { Thread } from "./thread.tsx";
import { Welcome } from "./welcome.tsx";

const COMPOSER_LABELS = { channel: "Message #general", forum: "Write a post", dm: `Message ${BOT_NAME}` };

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
  const [person, setPerson] = useState<Person>("you");
  const [title, setTitle] = useState("");
  const [files, setFiles] = useState<File[]>([]);
  const [error, setError] = useState<string>();
  // Looked up each time, because a restarted server has forgotten its threads.
  const replyTo = threads?.find(({ root }) => root.id === replyToId);
  const isNewPost = place === "forum" && !replyTo;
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

  function attach(picked: File[]) {
    const all = [...new Set([...files, ...picked])];
    const fits = all.length <= MAX_FILES && all.reduce((sum, { size }) => sum + size, 0) <= MAX_FILE_BYTES;
    if (fits) setFiles(all);
    setError(fits ? undefined : TOO_MANY_FILES);
  }

  async function send() {
    const blank = openingText(place, replyTo);
    edit(blank);
    setFiles([]);
    const draft = { place, thread: replyTo?.root.id, person, title: isNewPost ? title : undefined, text };
    const failure = await Promise.all(files.map(readFile)).then(
      (read) => sendMessage(platform, { ...draft, files: read }),
      () => "A file could not be read.",
    );
    setError(failure);
    if (!failure) return isNewPost && setTitle("");
    setText((current) => (current === blank ? text : current));
    setFiles((current) => [...files, ...current]);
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
            onPick={(example) => sendMessage(platform, { place, person, text: example }).then(setError)}
          />
        )}
        {threads?.map((thread) => (
          <Thread
            key={thread.root.id}
            thread={thread}
            isLatest={thread === latest.thread}
            isSelected={thread === replyTo}
            onReply={() => moveTo(thread === replyTo ? undefined : thread)}
            person={person}
            onRate={(id, verdict) => rate(platform, id, verdict, person).then(setError)}
            onComment={(id, text) => comment(platform, id, text, person).then(setError)}
            onPress={(id, label) => click(platform, id, label, person).then(setError)}
            onRedeliver={(id) => redeliver(platform, id).then(setError)}
          />
        ))}
      </MessageLog>
      <Composer
        ref={input}
        label={replyTo ? "Reply in thread" : COMPOSER_LABELS[place]}
        value={text}
        canSend={online && (withoutPrefix(text).trim() !== "" || files.length > 0)}
        hint={hintFor(text, place, replyTo)}
        error={error}
        onChange={(typed) => edit(withOnePrefix(typed))}
        onSend={send}
        onFiles={attach}
        onEscape={replyTo && (() => moveTo(undefined))}
        context={
          <>
            {replyTo && (
              <div className="reply-context">
                <CornerDownRight />
                <span>
                  In thread:{" "}
                  {excerptOf(replyTo.root.title || replyTo.root.markdown || (replyTo.root.card?.parts[0]?.text ?? ""))}
                </span>
                <IconButton label="Leave thread" icon={X} size="small" onClick={() => moveTo(undefined)} />
              </div>
            )}
            {isNewPost && (
              <input
                className="title-box"
                aria-label="Title"
                placeholder="Title"
                maxLength={MAX_TITLE_CHARS}
                value={title}
                onChange={(event) => setTitle(event.target.value)}
              />
            )}
            {files.map((file) => (
              <AttachedFile
                key={`${file.name} ${file.lastModified} ${files.indexOf(file)}`}
                file={file}
                onRemove={() => setFiles(files.filter((each) => each !== file))}
              />
            ))}
          </>
        }
        tools={
          <>
            <AttachButton onPick={attach} />
            {PREFIXES.filter((prefix) => (prefix === COMMAND ? !replyTo && place !== "forum" : place !== "dm")).map(
              (prefix) => (
                <Button
                  key={prefix}
                  variant="ghost"
                  size="small"
                  aria-pressed={prefixOf(text) === prefix}
                  onClick={() => edit(togglePrefix(text, prefix))}
                >
                  {prefix === COMMAND ? COMMAND : "@ Mention"}
                </Button>
              ),
            )}
            {place !== "dm" && (
              <Button
                variant="ghost"
                size="small"
                icon={UserRound}
                aria-pressed={person === "teammate"}
                onClick={() => setPerson(person === "you" ? "teammate" : "you")}
              >
                As teammate
              </Button>
            )}
          </>
        }
      />
    </>
  );
}

/** The thread that was written in last, and a person's last message. */
function latestActivity(threads: ThreadView[]) {
  const inOrder = threads
    .flatMap((thread) => [thread.root, ...thread.replies].map((message) => ({ thread, message })))
    .sort((a, b) => a.message.sentAt - b.message.sentAt);
  return {
    thread: inOrder.at(-1)?.thread,
    ownMessageId: inOrder.findLast(({ message }) => message.author !== "bot")?.message.id,
  };
}
