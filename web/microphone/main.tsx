// The audio worklet behind dictation: it resamples the microphone and posts it in frames of 16-bit samples.
// It is a file of its own because the pages run no script from a blob.

declare const sampleRate: number;
declare function registerProcessor(name: string, processor: unknown): void;
declare class AudioWorkletProcessor {
  readonly port: MessagePort;
}

class Microphone extends AudioWorkletProcessor {
  readonly #frame: Int16Array;
  readonly #rate: number;
  #filled = 0;
  #phase = 0;
  #sum = 0;
  #count = 0;

  constructor({ processorOptions }: { processorOptions: { rate: number; frameSamples: number } }) {
    super();
    this.#rate = processorOptions.rate;
    this.#frame = new Int16Array(processorOptions.frameSamples);
  }

  process([input]: Float32Array[][]): boolean {
    for (const sample of input?.[0] ?? []) {
      // Averaging the samples that merge into one damps the pitches that the lower rate cannot carry.
      this.#sum += sample;
      this.#count += 1;
      this.#phase += this.#rate;
      if (this.#phase < sampleRate) continue;
      for (; this.#phase >= sampleRate; this.#phase -= sampleRate) this.#add(this.#sum / this.#count);
      this.#sum = 0;
      this.#count = 0;
    }
    return true;
  }

  #add(sample: number): void {
    this.#frame[this.#filled] = Math.max(-1, Math.min(1, sample)) * 0x7fff;
    this.#filled = (this.#filled + 1) % this.#frame.length;
    if (this.#filled === 0) this.port.postMessage(this.#frame);
  }
}

registerProcessor("microphone", Microphone);
