import type { Bot } from "../bot.ts";
import { defaultOf, fixedModelOf, worksIn } from "../config/agents.ts";
import type { Platform } from "../config/platforms.ts";
import type { Host } from "../contract/host.ts";
import type { BotProfile, Site } from "../contract/routes.ts";
import { Halt } from "../policy/hold.ts";
import { keyOf } from "../store/keys.ts";
import { settingsFor } from "../store/settings.ts";
import { sleep } from "../support/time.ts";

const MAX_SCHEDULES_CANCELLED = 200;

function profileOf({ id, userName, agents, models, settings, files }: Bot): BotProfile {
  const model = fixedModelOf(defaultOf(agents));
  return {
    ...{ id, userName, agents, models: [...models.byName.keys()], maxFileBytes: files.maxFileBytes },
    agentsIn: (channelId) =>
      [...agents.values()]
        .filter((agent) => worksIn(agent, channelId ? [channelId] : []))
        .map(({ key, name, description }) => ({ key, name, description })),
    isDemo: model?.provider === "threadline" && model.modelId === "demo",
    hasHandlers: Object.values(settings.handlers).some(Boolean),
  };
}

/** What an adapter's own routes may do with the bot. */
export function siteOf(bot: Bot, platform: Platform, host: Host, peer: string | undefined): Site {
  const { transcribe } = bot.files;
  const { judge } = bot.policy.access(platform);
  return {
    host,
    peer,
    cors: platform.cors,
    bot: profileOf(bot),
    accept: (received) => bot.inbox(platform, received, host),
    allows: async (visit) => !(await judge(visit)).refusal,
    transcribe:
      transcribe &&
      (async (visit, audio, mediaType, signal) => {
        const { payer } = await judge(visit);
        const set = await settingsFor(bot.db, keyOf(platform, visit, visit.channelId ?? ""), payer.user);
        return bot.policy
          .paying(payer, (meter) => transcribe(audio, mediaType, signal, meter), set)
          .catch((error: unknown) => (error instanceof Halt ? undefined : Promise.reject(error)));
      }),
    checkFile: (attachment, download) =>
      bot.files.check({ attachment, messageId: "" }, { download, signal: host.signal, log: bot.log }),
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
      const schedules = bot.schedules.store;
      const made = await schedules.list({ owner: `${platform.name}:${userId}` }, MAX_SCHEDULES_CANCELLED);
      for (const { schedule } of made) if (schedule.workspaceId === workspaceId) await schedules.cancel(schedule.id);
    },
  };
}
