/** What speech models work at, and a third of a microphone's usual rate. */
export const SAMPLE_RATE = 16_000;
export const FRAME_MS = 20;
export const FRAME_SAMPLES = (SAMPLE_RATE * FRAME_MS) / 1000;

export type Frame = Int16Array<ArrayBuffer>;

/** The root mean square, from 0 to 1. */
export const levelOf = (frame: Frame) =>
  Math.sqrt(frame.reduce((sum, sample) => sum + sample * sample, 0) / frame.length) / 2 ** 15;

/** A WAV file of 16-bit mono, which every transcription model reads. */
export function wavOf(frames: Frame[]): Blob {
  const size = frames.length * FRAME_SAMPLES * 2;
  const [pcm, channels, bytesPerSample] = [1, 1, 2];
  const format = [
    Uint16Array.of(pcm, channels),
    Uint32Array.of(SAMPLE_RATE, SAMPLE_RATE * bytesPerSample),
    Uint16Array.of(bytesPerSample, bytesPerSample * 8),
  ];
  const header = ["RIFF", Uint32Array.of(36 + size), "WAVEfmt ", Uint32Array.of(16), ...format];
  return new Blob([...header, "data", Uint32Array.of(size), ...frames], { type: "audio/wav" });
}
