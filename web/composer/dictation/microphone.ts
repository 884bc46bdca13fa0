import { BASE } from "../../components/base.ts";
import { FRAME_SAMPLES, type Frame, SAMPLE_RATE } from "./audio.ts";

const PROBLEMS: Record<string, string> = {
  NotAllowedError: "The microphone is blocked. Allow it for this site in your browser's settings, and try again.",
  NotFoundError: "No microphone was found.",
  NotReadableError: "The microphone cannot be opened. Another program may be using it.",
};

interface Listener {
  onFrame(frame: Frame): void;
  /** It was unplugged, or the permission was withdrawn. */
  onLost(): void;
}

/** Listens until the signal aborts. What it throws is fit to show. */
export async function openMicrophone(signal: AbortSignal, { onFrame, onLost }: Listener): Promise<void> {
  if (!navigator.mediaDevices) throw new Error("The microphone works only on a page that is served over HTTPS.");
  const onEnd = (release: () => void) => (signal.aborted ? release() : signal.addEventListener("abort", release));
  // Made before anything is awaited, as Safari lets audio start only within the press. It runs at the device's
  // own rate, as Firefox connects a microphone to no other.
  const context = new AudioContext();
  onEnd(() => context.close());

  async function openStream() {
    const audio = { channelCount: 1, echoCancellation: true, noiseSuppression: true, autoGainControl: true };
    const stream = await navigator.mediaDevices.getUserMedia({ audio });
    for (const track of stream.getTracks()) {
      track.onended = onLost;
      onEnd(() => track.stop());
    }
    return stream;
  }

  try {
    const [stream] = await Promise.all([
      openStream(),
      context.audioWorklet.addModule(`${BASE}/threadline/microphone.js`),
    ]);
    if (signal.aborted) return;
    const processorOptions = { rate: SAMPLE_RATE, frameSamples: FRAME_SAMPLES };
    const node = new AudioWorkletNode(context, "microphone", { processorOptions });
    node.port.onmessage = ({ data }) => signal.aborted || onFrame(data);
    // It writes nothing, but only a node that leads to the speakers is sure to be run.
    context.createMediaStreamSource(stream).connect(node).connect(context.destination);
  } catch (error) {
    if (!signal.aborted) throw new Error(PROBLEMS[(error as Error).name] ?? "The microphone could not be started.");
  }
}
