import { FRAME_MS, type Frame, levelOf } from "./audio.ts";

const frames = (ms: number) => ms / FRAME_MS;

/** Kept on both sides of speech, for the soft sounds with which words begin and end. */
const MARGIN = frames(300);
/** Less than this is a click or a knock, for which a model would invent words. */
const MIN_VOICE = frames(120);
const PAUSE = frames(700);
/** Once an utterance is this long, the gap between two words will do as a pause. */
const LONG = frames(6000);
const GAP = frames(160);
/** With no gap by then, it is cut at its quietest moment since it became long. */
const LONGEST = frames(12_000);
const FIRST_PREVIEW = frames(600);
const NEXT_PREVIEW = frames(1000);
const NOISE_MEMORY = frames(3000);
/** Speech is this many times louder than the room, within these levels. */
const VOICE = { overNoise: 3, atLeast: 0.004, surely: 0.03 };

interface Sound {
  frame: Frame;
  level: number;
  isVoice: boolean;
}

const hasSpeech = (sounds: Sound[]) => sounds.filter(({ isVoice }) => isVoice).length >= MIN_VOICE;

/** Splits a microphone's frames into utterances. Each frame is in at most one, and silence is in none. */
export class Utterances {
  #sounds: Sound[] = [];
  #recentLevels: number[] = [];
  /** How many of the sounds the last preview held. */
  #previewed = 0;

  /** Returns the utterance that this frame ends, if any. */
  push(frame: Frame): Frame[] | undefined {
    const level = levelOf(frame);
    this.#recentLevels = [...this.#recentLevels.slice(-NOISE_MEMORY), level];
    const overNoise = Math.min(...this.#recentLevels) * VOICE.overNoise;
    const isVoice = level > Math.min(VOICE.surely, Math.max(VOICE.atLeast, overNoise));
    const length = this.#sounds.push({ frame, level, isVoice });

    const spoken = this.#sounds.findLastIndex((sound) => sound.isVoice) + 1;
    if (spoken === 0) {
      this.#sounds = this.#sounds.slice(-MARGIN);
      return undefined;
    }
    if (length - spoken >= PAUSE) return this.#cut(spoken + MARGIN);
    if (length >= LONG && length - spoken >= GAP) return this.#cut(length - GAP / 2);
    return length >= LONGEST ? this.#cut(this.#quietest()) : undefined;
  }

  /** The unfinished utterance, if enough has been said since it was last asked for. */
  preview(): Frame[] | undefined {
    const added = this.#sounds.slice(this.#previewed);
    const isDue = added.length >= (this.#previewed ? NEXT_PREVIEW : MARGIN + FIRST_PREVIEW);
    if (!isDue || !hasSpeech(added)) return undefined;
    this.#previewed = this.#sounds.length;
    return this.#sounds.map(({ frame }) => frame);
  }

  /** What is left when the microphone stops. */
  end(): Frame[] | undefined {
    return this.#cut(this.#sounds.length);
  }

  #cut(at: number): Frame[] | undefined {
    const utterance = this.#sounds.splice(0, at);
    this.#previewed = 0;
    return hasSpeech(utterance) ? utterance.map(({ frame }) => frame) : undefined;
  }

  /** Judged over five frames, as a single quiet one may be the stop inside a word. */
  #quietest(): number {
    const around = (at: number) => this.#sounds.slice(at - 2, at + 3).reduce((sum, { level }) => sum + level, 0);
    let quietest = LONG;
    for (let at = LONG; at < this.#sounds.length - 2; at++) if (around(at) <= around(quietest)) quietest = at;
    return quietest;
  }
}
