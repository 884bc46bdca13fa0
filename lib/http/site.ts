import type { Bot, Channel } from "../config/bot.ts";
import type { Host } from "../contract/host.ts";
import type { BotProfile, Site } from "../contract/routes.ts";
import { Halt } from "../policy/halt.ts";
import type { Runtime } from "../runtime.ts";
import { sleep } from "../support/time.ts";

const MAX_SCHEDULES_CANCELLED = 200;

const profileOf = ({ id, userName, agents, models, defaultAgent: { model }, handlers, media }: Bot): BotProfile => ({
  id,
  userName,
  agents,
  models: [...models.keys()],
  isDemo: typeof model !== "function" && model.provider === "threadline" && model.modelId === "demo",
  hasHandlers: Object.values(handlers).some(Boolean),
  maxFileBytes: media.maxFileBytes,
});

export function siteOf({ bot, inbox }: Runtime, channel: Channel, host: Host, peer: string | undefined): Site {
  const { transcribe } = bot.media;
  return {
    host,
    peer,
    cors: channel.cors,
    bot: profileOf(bot),
    accept: (received) => inbox(channel, received, host),
    allows: async (visit) => !(await bot.policy.refusal(channel, visit)),
    transcribe:
      transcribe &&
      (async (visit, audio, mediaType, signal) => {
        const { paying } = await import("../policy/paying.ts");
        const payer = await bot.policy.payer(channel, visit);
        return paying(bot, payer, (meter) => transcribe(audio, mediaType, signal, meter)).catch((error: unknown) =>
          error instanceof Halt ? undefined : Promise.reject(error),
        );
      }),
    trace: bot.trace,
    toolCall: bot.toolCall,
    artifact: bot.records.artifact,

    async eraseConversation(subject) {
      const { erase } = await import("../operate/data/erase.ts");
      const step = () => erase(bot, { kind: "conversation", subject });
      let progress = await step();
      const finish = async () => {
        while (!progress.done) progress = await sleep(progress.retryAfterMs, host.signal).then(step);
      };
      // What the host has no time for, the daily pruning finishes.
      host.waitUntil(finish());
    },

    async cancelSchedules({ userId, workspaceId }) {
      const schedules = (await import("../schedules/make.ts")).storeOf(bot);
      const made = await schedules.list({ owner: `${channel.name}:${userId}` }, MAX_SCHEDULES_CANCELLED);
      for (const { schedule } of made) if (schedule.workspaceId === workspaceId) await schedules.cancel(schedule.id);
    },
  };
}
