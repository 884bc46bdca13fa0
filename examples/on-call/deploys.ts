// A make-believe deploy system. Replace both functions with calls to yours.
interface Target {
  service: string;
  environment: string;
}

export const deploys = {
  async status(target: Target) {
    return { ...target, version: "v42", deployedMinutesAgo: 6, errorRate: "12%" };
  },

  /** Starts a rollback, whose outcome is posted to `callbackUrl` later. */
  async rollBack(target: Target, callbackUrl: string) {
    const body = `${target.service} in ${target.environment} is back on v41.`;
    setTimeout(() => fetch(callbackUrl, { method: "POST", body }).catch(console.error), 5000);
  },
};
