export interface Subscriber {
  /** All that is published from now on will arrive. */
  onReady(): void;
  onMessage(message: string): void;
  signal: AbortSignal;
}

/** Tells other instances at once that something has happened. Any message may be lost. */
export interface Bus {
  /** Returns how many subscribers got it. */
  publish(topic: string, message: string): Promise<number>;
  /** Settles when the subscription ends, for whatever reason. While nothing is published it costs no command. */
  subscribe(topic: string, subscriber: Subscriber): Promise<void>;
}
