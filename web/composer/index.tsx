import type { Editor } from "@tiptap/core";
import { ArrowUp, LoaderCircle, Mic, Paperclip, Square, X } from "lucide-react";
import { useLayoutEffect, useRef, useState, useSyncExternalStore } from "react";
import { IconButton } from "../components/button.tsx";
import { Notice } from "../components/notice.tsx";
import type { Channel, Draft, Session } from "../protocol.ts";
import { useAgentPicker } from "./agent-picker.tsx";
import { Attachments } from "./attachments.tsx";
import type { Send } from "./composition.ts";
import { openComposition } from "./compositions.ts";
import { useDictation } from "./dictation/index.ts";
import { createEditor, hasTouchKeyboard, markdownOf, setMarkdown } from "./editor/index.ts";
import { useFileDrop } from "./file-drop.ts";

interface ComposerProps {
  session: Session;
  workspacePath: string;
  channelPath: string;
  channel: Channel;
  /** Read once, so the composer must be keyed by its channel. */
  draft: Draft;
  /** The draft was changed while the editor was loading, so the server has another. */
  isDraftEdited: boolean;
  isBusy: boolean;
  autoFocus?: boolean;
  onSend: Send;
  onStop(): void;
}

const DICTATION_HINTS = {
  off: "",
  starting: "Opening the microphone…",
  listening: "Listening…",
  finishing: "Finishing…",
};

export default function Composer(props: ComposerProps) {
  const { session, workspacePath, channelPath, channel, draft, isDraftEdited, isBusy, onSend, onStop } = props;
  const [composition] = useState(() => openComposition(session, channelPath, draft, isDraftEdited));
  const { attachments, error, isUnsaved } = useSyncExternalStore(composition.subscribe, () => composition.state);
  const [editor, setEditor] = useState<Editor>();
  const [isInCode, setIsInCode] = useState(false);
  const picker = useAgentPicker(editor, session.agents);
  const dictation = useDictation(editor, composition, workspacePath);
  const isDropping = useFileDrop(composition);
  const field = useRef<HTMLDivElement>(null);
  const fileInput = useRef<HTMLInputElement>(null);

  function send() {
    const finishing = dictation.stop();
    if (finishing) void finishing.then((isComplete) => (isComplete ? composition.send(onSend) : undefined));
    else void composition.send(onSend);
  }

  function takeKey(event: KeyboardEvent): boolean {
    return picker.takeKey(event) || (event.key === "Escape" && dictation.stop() !== undefined);
  }

  function takeLongText(text: string): boolean {
    if (text.length <= session.maxTextChars) return false;
    if (session.maxFileBytes > 0) composition.attach([new File([text], "pasted.txt", { type: "text/plain" })]);
    else
      composition.setError(
        `That is too long to paste. The limit is ${session.maxTextChars.toLocaleString()} characters.`,
      );
    return true;
  }

  // The editor is made once, and calls whatever the latest render made.
  const latest = useRef({ props, send, takeKey, takeLongText });
  latest.current = { props, send, takeKey, takeLongText };

  useLayoutEffect(() => {
    if (!field.current) return;
    const created = createEditor(field.current, {
      agentKeys: latest.current.props.session.agents.map(({ key }) => key),
      takeKey: (event) => latest.current.takeKey(event),
      takeLongText: (text) => latest.current.takeLongText(text),
      onFiles: (files) => composition.attach(files),
      onSend: () => latest.current.send(),
    });
    let shown = composition.state.text;
    setMarkdown(created, shown);
    created.on("update", () => {
      shown = markdownOf(created);
      composition.setText(shown);
    });
    created.on("transaction", () => setIsInCode(created.isActive("codeBlock")));
    const unsubscribe = composition.subscribe(() => {
      if (composition.state.text !== shown) setMarkdown(created, composition.state.text);
    });
    if (latest.current.props.autoFocus) created.view.focus();
    setEditor(created);
    return () => {
      unsubscribe();
      created.destroy();
    };
  }, [composition]);

  /** On a phone this would raise the keyboard. */
  const refocus = () => hasTouchKeyboard() || editor?.view.focus();
  const addressee = session.agents.find(({ key }) => key === channel.pinnedAgent)?.name ?? session.botName;
  const placeholder = `Message ${addressee}${session.agents.length > 1 ? ", or @ an agent" : ""}`;
  const { obstacle, isEmpty } = composition;
  const isDictating = dictation.status !== "off";
  const isStop = isBusy && isEmpty && !isDictating;
  const codeHint = isInCode && !hasTouchKeyboard() && `${/Mac/.test(navigator.userAgent) ? "⌘" : "Ctrl"}+Enter sends`;
  const hint = DICTATION_HINTS[dictation.status] || obstacle || (isUnsaved && "The draft is not saved.") || codeHint;

  return (
    <div className="composer">
      {attachments.map(
        ({ key, name, failure }) =>
          failure && (
            <Notice key={key} tone="error">
              {name} was not uploaded. {failure}
            </Notice>
          ),
      )}
      {attachments.map(
        ({ key, problem }) =>
          problem && (
            <Notice key={key} tone="warning">
              {problem}
            </Notice>
          ),
      )}
      {error && (
        <div className="composer-error">
          <Notice tone="error">{error}</Notice>
          <IconButton
            size="small"
            icon={X}
            label="Dismiss"
            onClick={() => {
              composition.setError(undefined);
              refocus();
            }}
          />
        </div>
      )}
      <div className="message-box composer-frame">
        {picker.list}
        <Attachments composition={composition} onDone={refocus} />
        <div className="composer-field">
          <div ref={field} />
          {composition.state.text === "" && (
            <span className="composer-placeholder truncate" aria-hidden="true">
              {placeholder}
            </span>
          )}
        </div>
        <div className="composer-bar">
          {session.maxFileBytes > 0 && (
            <>
              <IconButton icon={Paperclip} label="Attach files" onClick={() => fileInput.current?.click()} />
              <input
                ref={fileInput}
                type="file"
                multiple
                hidden
                onChange={({ target }) => {
                  composition.attach([...(target.files ?? [])]);
                  // So that the same file can be chosen again.
                  target.value = "";
                  refocus();
                }}
              />
            </>
          )}
          <span className="composer-status" aria-live="polite">
            {hint}
          </span>
          {session.canDictate && (
            <IconButton
              ref={dictation.meter}
              className="composer-microphone"
              icon={dictation.status === "finishing" ? LoaderCircle : Mic}
              label="Dictate"
              aria-pressed={isDictating}
              data-status={dictation.status}
              onClick={() => {
                dictation.toggle();
                refocus();
              }}
            />
          )}
          {isBusy && !isStop && (
            <IconButton
              icon={Square}
              label="Stop"
              onMouseDown={(event) => event.preventDefault()}
              onClick={() => {
                onStop();
                refocus();
              }}
            />
          )}
          <IconButton
            className="composer-send"
            variant="primary"
            icon={isStop ? Square : ArrowUp}
            label={isStop ? "Stop" : "Send"}
            disabled={!isStop && (isEmpty || obstacle !== undefined)}
            // The editor keeps the focus, and a phone its keyboard.
            onMouseDown={(event) => event.preventDefault()}
            onClick={({ detail: clicks }) => {
              // The second half of a double click on Send would land on Stop.
              if (clicks > 1) return;
              if (isStop) onStop();
              else send();
              refocus();
            }}
          />
        </div>
        {isDropping && <div className="composer-drop">Drop files to attach them</div>}
      </div>
    </div>
  );
}
