// Our tests meet only fakes. This tries what the bot relies on against the platform itself.
import { buildBot } from "../../../lib/bot.ts";
import { needsOf, type Platform, type Platforms } from "../../../lib/config/platforms.ts";
import type { Needs } from "../../../lib/contract/adapter.ts";
import type { Target } from "../../../lib/contract/directory.ts";
import { fixOf, PlatformError, troubleOf } from "../../../lib/contract/errors.ts";
import { openStores } from "../../../lib/store/connect.ts";
import { CommandError, rootCause } from "../../failure.ts";
import { type Finding, fail, ok, type Setup, skip, type Verdict, warn } from "../check.ts";
import { offlineStores } from "../start.ts";
import { connecting } from "../stores.ts";
import { Difference, expect, Probe, patiently } from "./probe.ts";
import { TRIALS } from "./trials.ts";

const OPENING = "Threadline's doctor is trying things out here, and will delete these messages.";

/** An adapter's name may be left out where the id's shape tells. */
function readChannel(given: string, platforms: Platforms): { platform: Platform; target: Target } {
  const parts = given.split(":");
  const channelId = parts.pop() ?? "";
  const [name, workspaceId] = parts;
  const label = /^\d+$/.test(channelId) ? "Discord" : "Slack";
  const writable = [...platforms.values()].filter(({ adapter }) => adapter.history?.read && adapter.directory?.address);
  const [platform, another] = writable.filter((each) => (name ? each.name === name : each.label === label));
  if (platform && !another && parts.length <= 2) return { platform, target: { workspaceId, channelId } };
  const names = writable.map((each) => each.name).join(", ") || "none";
  throw new CommandError(
    `--live takes ADAPTER:CHANNEL or ADAPTER:WORKSPACE:CHANNEL. Adapters that are on: ${names}.`,
    "usage",
  );
}

function verdictOn(error: unknown, otherwise: string): Verdict {
  const { kind } = troubleOf(error);
  const said = `${rootCause(error).replace(/\.?$/, ".")} ${otherwise}`;
  if (error instanceof Difference || kind === "rejected" || kind === "gone")
    return fail(said, "Threadline expects otherwise of this platform. Please report this line to its makers.");
  // The adapter has another way, which a turn would take.
  if (kind === "moved") return warn(said, "Check that the app is set up as its guide says.");
  if (kind !== "forbidden") return fail(said, "The platform did not answer. Run this again.");
  return fail(said, fixOf(error) ?? "Check the id, that the bot is in the channel, and its permissions there.");
}

async function tryAll({ adapter, label }: Platform, target: Target, needs: Needs, signal: AbortSignal) {
  const findings: Finding[] = [];
  const probes: Probe[] = [];
  const tell = (name: string, verdict: Verdict) => void findings.push({ check: `${label}: ${name}`, ...verdict });

  async function attempt<T>(name: string, otherwise: string, work: () => Promise<[said: string, result?: T]>) {
    try {
      const [said, result] = await work();
      tell(name, ok(said));
      return result;
    } catch (error) {
      return tell(name, verdictOn(error, otherwise));
    }
  }

  async function probeOf(where: Target): Promise<Probe> {
    const address = await patiently(async () => adapter.directory?.address?.(where));
    expect(address, "The adapter cannot post unasked.");
    return new Probe(adapter, address);
  }

  async function write(): Promise<void> {
    const found = await attempt("read", "Nothing more is tried.", async () => {
      const probe = await probeOf(target);
      const person = (await probe.read()).findLast(({ author }) => !author.isBot && !author.isMe)?.author.userId;
      return ["The bot can read the channel.", { probe, person }];
    });
    if (!found) return;
    const { probe: channel, person: userId } = found;
    probes.push(channel);
    const root = await attempt("post", "Nothing more is tried.", async () => [
      "The bot can post there.",
      await channel.show({ text: OPENING }),
    ]);
    if (!root) return;

    const { workspaceId, isDM, inThread } = channel.question;
    const openThread = async (): Promise<[string, Probe]> => {
      const where = { ...target, workspaceId, threadId: root.id, userId };
      const { place, question } = await probeOf(where);
      const opened = await patiently(async () =>
        adapter.lifecycle?.open?.(place, { ...question, text: "Threadline's trial" }),
      );
      if (opened?.isMakeshift) throw new PlatformError("No thread could be started", { kind: "forbidden" });
      const remark = opened ? " It stays, empty, as a bot may not delete one." : "";
      return [`A thread can be started.${remark}`, await probeOf(where)];
    };
    const thread =
      isDM || inThread ? undefined : await attempt("thread", "Mentions are answered in the channel.", openThread);
    if (thread) probes.unshift(thread);

    for (const { name, otherwise, run, ...trial } of TRIALS) {
      if (signal.aborted) return;
      if (trial.needs && !needs[trial.needs]) tell(name, skip("The configuration does not need it."));
      else await attempt(name, otherwise, async () => [await run(thread ?? channel)]);
    }
    if (!userId && label === "Slack")
      tell(
        "stream",
        warn(
          "A native stream is for a person, and nobody has written here lately.",
          "Write there, and run this again.",
        ),
      );
  }

  async function cleanUp(): Promise<[string]> {
    const failures: unknown[] = [];
    // A thread's messages go before the one that it hangs under.
    for (const probe of probes) await probe.removeAll().catch((error: unknown) => failures.push(error));
    if (failures.length) throw failures[0];
    return ["The trial's messages are deleted again."];
  }

  await write();
  if (probes.length) await attempt("delete", "Please delete the trial's messages yourself.", cleanUp);
  return findings;
}

/** Ctrl-C skips to the cleaning up. A second one ends the process. */
export async function tryLive({ bot: options, environment }: Setup, channel: string): Promise<Finding[]> {
  const services = connecting(environment);
  const offline = await buildBot(options, { ...services, stores: await offlineStores(environment) });
  const { name, adapter } = readChannel(channel, offline.platforms).platform;
  // Where workspaces install the bot, their tokens are in its database.
  const stores = adapter.account?.installations && (await openStores(services, false));
  const interrupted = new AbortController();
  const interrupt = () => interrupted.abort();
  process.once("SIGINT", interrupt);
  try {
    const { platforms } = stores
      ? await buildBot(options, { ...services, stores: { ...offline.stores, db: stores.db } })
      : offline;
    const { platform, target } = readChannel(channel, platforms);
    const findings = await tryAll(platform, target, needsOf(options, name, environment.env), interrupted.signal);
    return interrupted.signal.aborted
      ? [...findings, { check: "Live", ...fail("It was interrupted.", "Run this again.") }]
      : findings;
  } finally {
    process.off("SIGINT", interrupt);
    await stores?.close();
  }
}
