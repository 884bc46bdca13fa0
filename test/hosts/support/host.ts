/** A host on which the conformance suite can deploy the repository's own bot. */
export interface HostUnderTest {
  name: string;
  /** How long one invocation may work after its request was answered. An answer that takes longer must still arrive. */
  limitMs: number;
  /** Builds once for all deployments. */
  build(): Promise<void>;
  /** `env` names migrated stores, the platforms and the model, all on loopback. The host adds what it needs itself. */
  deploy(env: Record<string, string>, options?: DeployOptions): Promise<Deployment>;
}

interface DeployOptions {
  /** Deploys jobs-bot.ts in its place. */
  withJobs?: boolean;
}

export interface Deployment {
  /** Two ways in, which reach different instances wherever the host has several. They survive `kill` and `redeploy`. */
  urls: [string, string];
  /** Ends every running instance with no warning. Afterwards the host does only what the real one would. */
  kill(): Promise<void>;
  /** Replaces the running release, the way this host does. */
  redeploy(): Promise<void>;
  stop(): Promise<void>;
  /** All output so far, for the message of a failed test. */
  logs(): string;
}
