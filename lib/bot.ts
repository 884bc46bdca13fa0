import { loadAgents, loadModels } from "./agent/load.ts";
import { createFileFetcher, providerFilesOf } from "./agent/output/provider-files.ts";
import { readAlerts } from "./config/alerts.ts";
import { type Environment, readEnvironment } from "./config/environment.ts";
import type { BotOptions, RunningBot } from "./config/options.ts";
import { assertReachable, createPlatforms } from "./config/platforms.ts";
import { readSettings, type Settings } from "./config/settings.ts";
import { ConfigError } from "./contract/errors.ts";
import type { AlertKind, Env, Fetch, Host, Log } from "./contract/host.ts";
import type { MediaServices } from "./files/contract.ts";
import { createMedia } from "./files/index.ts";
import { createArrivals } from "./inbox/arrival.ts";
import { createAutoRespond } from "./inbox/auto-respond.ts";
import { createInbox } from "./inbox/inbox.ts";
import { createModelWatch } from "./model/watch.ts";
import { watchConnections } from "./operate/connections.ts";
import { dailyPruning } from "./operate/data/daily.ts";
import { createHealth } from "./operate/health.ts";
import { createPolicy } from "./policy/index.ts";
import { createPrivacy } from "./policy/privacy.ts";
import { createSchedules } from "./schedules/index.ts";
import { createJobs, type JobAddress, publicJobAddress } from "./schedules/jobs.ts";
import { type Drivers, openStores, type Stores } from "./store/connect.ts";
import { assertMayRun } from "./store/deployment.ts";
import { createFacts } from "./store/facts.ts";
import { jobStore } from "./store/jobs.ts";
import { setInstalled } from "./store/personal-data.ts";
import { createRedisCoordinator } from "./store/redis/coordinator.ts";
import { createRecords } from "./store/run-records.ts";
import { scheduleStore } from "./store/schedules.ts";
import { settingsStore } from "./store/settings.ts";
import { createStateCoordinator } from "./store/state-coordinator.ts";
import { createStore } from "./store/store.ts";
import { createSummaries } from "./store/summaries.ts";
import { createVault } from "./store/vault.ts";
import { createLog, secretsBlanker } from "./support/log.ts";
import { reactionTools } from "./tools/reactions.ts";
import { createCapacity, type SharedRoom } from "./turn/capacity.ts";
import { createTurns, type Turns } from "./turn/lane.ts";
import { createNames, type Names } from "./turn/people.ts";
import { Recovery } from "./turn/recovery.ts";
import { readTrace } from "./turn/trace.ts";

/** What a bot runs on. */
export interface Services {
  environment: Environment;
  fetch: Fetch;
  log: Log;
  stores: Stores;
  /** Default: under the bot's public address. */
  jobAddress?: JobAddress;
  converter?: MediaServices["converter"];
}

export interface Surroundings {
  env: Env;
  /** Every outbound request goes through this. */
  fetch: Fetch;
  drivers?: Drivers;
  /** For a host that cannot start a process to convert a file. */
  converter?: MediaServices["converter"];
  writeLog?(line: string): void;
  shared?: Shared | undefined;
}

/** What belongs to the process. A host that starts the same bot many times in one gives each the same object. */
export interface Shared extends SharedRoom {
  names?: Names;
}

export function readSurroundings({ env, fetch, drivers = {}, writeLog = (line) => console.log(line) }: Surroundings) {
  const environment = readEnvironment(env);
  return { environment, fetch, drivers, log: createLog(environment.LOG_LEVEL, environment.env, writeLog) };
}

function coordinatorOf({ channels }: BotOptions, { id, dedupeTtlMs }: Settings, { environment, stores }: Services) {
  // A preview that shares Redis with production must not see its locks, its marks or its socket.
  const prefix = `threadline:${environment.deployment}:${id}`;
  if (channels.state) return createStateCoordinator(channels.state, prefix, dedupeTtlMs);
  if (stores.redis) return createRedisCoordinator(stores.redis, prefix, dedupeTtlMs);
  throw new ConfigError("Set UPSTASH_REDIS_REST_URL and UPSTASH_REDIS_REST_TOKEN, or REDIS_URL.");
}

/** Only hosts and routes see the whole of it. Every other part names what it needs. */
export type Bot = Awaited<ReturnType<typeof buildBot>>;

/** Builds the parts, from the bottom up. It makes no request. */
export async function buildBot(options: BotOptions, services: Services, shared: Shared = {}) {
  const { environment, fetch, log, stores, converter } = services;
  const { env, isDevelopment, PUBLIC_URL: publicUrl } = environment;
  const { db } = stores;
  const settings = readSettings(options, environment);
  const { id, userName, mcpServers: servers } = settings;

  const coordinator = coordinatorOf(options, settings, services);
  const store = await createStore(db, id, settings.history);
  const capacity = createCapacity(shared, environment, store, log);
  shared.names ??= createNames();
  const { names } = shared;
  const vault = createVault(db, id);
  const facts = createFacts(db, id);
  const summaries = createSummaries(db);
  const records = createRecords(db, id);
  const autoRespond = createAutoRespond(settingsStore(db, id), coordinator, log);
  const jobs = createJobs(jobStore(db, id), coordinator, services.jobAddress ?? publicJobAddress(environment));

  const deployment = { name: environment.deployment, isDevelopment, publicUrl };
  const platforms = await createPlatforms(
    options,
    { botId: id, userName, deployment, env, fetch, log, vault, stores, rateLimits: capacity.rateLimits },
    (...change) => setInstalled(db, id, ...change),
    environment.ADMIN_TOKEN ? autoRespond.of : undefined,
  );
  const modelWatch = createModelWatch(coordinator, log);
  const source = { environment, fetch, modelWatch };
  const agents = await loadAgents(options, Object.keys(servers), source);
  const policy = createPolicy({ id, options, env, platforms, agents, store });
  const privacy = createPrivacy(id, db, platforms, environment.CONSOLE_SHOW_DMS, log);
  const models = await loadModels(options, agents, source, policy.assertPriced);
  if (!isDevelopment) assertReachable(options, platforms);
  const { inlineMedia, inlineLinks } = options.channels;
  const files = await createMedia({
    ...source,
    options: options.media ?? {},
    inlineMedia,
    inlineLinks,
    log,
    converter,
  });
  const mcp = Object.keys(servers).length
    ? (await import("./tools/mcp/index.ts")).createMcp({ servers, environment, fetch, log, coordinator, vault, jobs })
    : undefined;

  const alerting = readAlerts(options, environment, platforms, log);
  const alerter =
    alerting && (await import("./operate/alerts.ts")).createAlerter({ id, db, coordinator, platforms, log }, alerting);
  const alerts = {
    send: (kind: AlertKind, text: string, host: Host) => alerter && host.waitUntil(alerter.send(kind, text, host)),
    tellHeld: async (host: Host, conversationId?: string) => alerter?.tellHeld(host, conversationId),
  };
  const arrivalOf = createArrivals({ settings, agents, policy, log });
  const schedules = createSchedules({
    ...{ store: scheduleStore(db, id), settings: settings.schedules },
    ...{ platforms, agents, coordinator, policy, arrivalOf, alerts, log },
  });

  const running: RunningBot = {
    ...{ id, userName, stores, log, toolCall: records.toolCall },
    getTools: () => reactionTools(options.channels),
    trace: (reference) => readTrace(records, reference),
  };
  const recovery = new Recovery({ store, coordinator, capacity, turns: () => turns, log });
  const turns: Turns = createTurns({
    ...{ settings, platforms, agents, models, policy, privacy, files, mcp, schedules, running, arrivalOf, alerts, log },
    ...{ store, coordinator, records, jobs, facts, summaries, names, capacity, onRoom: recovery.onRoom },
    fetchProviderFile: createFileFetcher(env, fetch),
    providerFiles: providerFilesOf(env, fetch),
    blankSecrets: secretsBlanker(env),
    warned: new Set(),
  });
  const health = createHealth(store, environment.usesNeon, log);
  const inbox = createInbox(
    { settings, db, store, coordinator, policy, privacy, turns, capacity, recovery, arrivalOf, log },
    health.doubt,
  );

  return {
    ...running,
    ...{ environment, fetch, options, settings },
    ...{ stores, db, store, coordinator, records, jobs, facts, summaries, names },
    ...{ platforms, agents, models, modelWatch, policy, privacy, files, mcp, schedules },
    ...{ arrivalOf, autoRespond, inbox, turns, capacity, recovery, alerts, health },
    connections: watchConnections(platforms, coordinator, log),
    pruneIfDue: dailyPruning({ id, settings, environment, stores, coordinator, platforms, records, names, log }),
    /** Resumes what is due. It never rejects. */
    async wake(host: Host): Promise<void> {
      const telling = alerts.tellHeld(host, host.conversationId);
      await recovery.sweep(host);
      await telling;
    },
  };
}

/** Starts a bot on stores that are open already. In production it makes no request. */
export async function startBot(options: BotOptions, services: Services, shared?: Shared): Promise<Bot> {
  const bot = await buildBot(options, services, shared);
  await assertMayRun(bot.db, bot.environment);
  return bot;
}

/** Opens the stores that the variables name, and starts the bot on them. What is set wrongly is a `ConfigError`. */
export async function openBot(options: BotOptions, surroundings: Surroundings) {
  if (!options?.channels)
    throw new ConfigError("The bot's configuration must be the default export: export default defineBot({ … }).");
  const { converter, shared } = surroundings;
  const connecting = readSurroundings(surroundings);
  const { close, ...stores } = await openStores(connecting, !options.channels.state);
  try {
    return { ...(await startBot(options, { ...connecting, stores, converter }, shared)), close };
  } catch (error) {
    await close();
    throw error;
  }
}
