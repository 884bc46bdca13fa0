import type { Editor } from "@tiptap/core";
import { useEffect, useRef, useState } from "react";
import { fetchOk, sentenceOf } from "../../chat/api.ts";
import type { Composition } from "../composition.ts";
import { keepSpoken, writeSpoken } from "../editor/spoken.ts";
import { retrying } from "../transient.ts";
import { type Frame, levelOf, wavOf } from "./audio.ts";
import { openMicrophone } from "./microphone.ts";
import { Transcriber } from "./transcriber.ts";

const TIME_LIMIT_MS = 30_000;
/** A microphone that was forgotten is closed after this long without a word. */
const IDLE_MS = 60_000;

async function transcribe(workspacePath: string, frames: Frame[], cancelled: AbortSignal): Promise<string> {
  const timeLimit = AbortSignal.timeout(TIME_LIMIT_MS);
  const signal = AbortSignal.any([cancelled, timeLimit]);
  try {
    const init = { method: "POST", body: wavOf(frames), signal };
    const response = await retrying([300], signal, () => fetchOk(`${workspacePath}/transcriptions`, init));
    return (await response.json()).text;
  } catch (error) {
    throw timeLimit.aborted ? new Error("The transcription model did not answer in time.") : error;
  }
}

export function useDictation(editor: Editor | undefined, composition: Composition, workspacePath: string) {
  const [status, setStatus] = useState<"off" | "starting" | "listening" | "finishing">("off");
  /** Gets the level as a style, which changes too often for a render. */
  const meter = useRef<HTMLButtonElement>(null);
  const stopRunning = useRef<() => Promise<boolean>>(undefined);
  useEffect(() => () => void stopRunning.current?.(), []);

  function start(editor: Editor) {
    const microphone = new AbortController();
    let writtenAt: number | undefined;
    let hasFailed = false;
    let stopping: Promise<boolean> | undefined;
    const startedAt = Date.now();

    function stop(): Promise<boolean> {
      stopping ??= (async () => {
        microphone.abort();
        setStatus("finishing");
        await transcriber.finish();
        if (!editor.isDestroyed) keepSpoken(editor);
        stopRunning.current = undefined;
        setStatus("off");
        return !hasFailed;
      })();
      return stopping;
    }

    function fail(sentence: string) {
      hasFailed = true;
      composition.setError(sentence);
      void stop();
    }

    const transcriber = new Transcriber({
      transcribe: (frames, signal) => transcribe(workspacePath, frames, signal),
      write(words, isSettled) {
        if (words) writtenAt = Date.now();
        if (!editor.isDestroyed) writeSpoken(editor, words, isSettled);
      },
      onFailure: (error) => fail(`Dictation stopped. ${sentenceOf(error)}`),
    });

    function onFrame(frame: Frame) {
      meter.current?.style.setProperty("--level", Math.min(1, 3 * Math.sqrt(levelOf(frame))).toFixed(1));
      transcriber.hear(frame);
      if (Date.now() - (writtenAt ?? startedAt) > IDLE_MS)
        fail("Dictation stopped, as nothing was heard for a minute.");
    }

    stopRunning.current = stop;
    composition.setError(undefined);
    setStatus("starting");
    openMicrophone(microphone.signal, { onFrame, onLost: () => fail("The microphone was disconnected.") }).then(
      () => microphone.signal.aborted || setStatus("listening"),
      (error) => fail(sentenceOf(error)),
    );
  }

  return {
    status,
    meter,
    /** Nothing if it is off. Otherwise it resolves once the last words are in the editor, with false if they failed. */
    stop: () => stopRunning.current?.(),
    toggle() {
      if (stopRunning.current) void stopRunning.current();
      else if (editor) start(editor);
    },
  };
}
