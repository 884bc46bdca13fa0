import type { Platforms } from "../config/platforms.ts";
import type { Log } from "../contract/host.ts";
import type { NamedChannel, Naming } from "../contract/naming.ts";
import type { Viewer } from "../store/console/shared.ts";
import { listTurns } from "../store/console/turns.ts";
import { within } from "../support/time.ts";

const ASK_WITHIN_MS = 5000;
const TURNS_READ_FOR_NAMES = 300;

/** A channel or a person. Where the workspace is not known, the adapter looks in those that it has. */
export interface Subject {
  adapter: string;
  id: string;
  workspaceId?: string | undefined;
}

export interface ListedChannel extends NamedChannel {
  adapter: string;
  /** Where its settings are, under `/settings/`. */
  target: string;
}

/** Names for the console. None is stored: the adapters keep what they have looked up for a while. */
export function namesOf({ platforms, log }: { platforms: Platforms; log: Log }) {
  /** Null if the platform could not be asked. */
  async function ask<T>(adapter: string, question: (naming: Naming) => Promise<T>): Promise<T | null> {
    const naming = platforms.get(adapter)?.adapter.naming;
    if (!naming) return null;
    return within(ASK_WITHIN_MS, "A look-up", question(naming)).catch((error: unknown) => {
      log.debug("A name could not be looked up", { adapter, error });
      return null;
    });
  }

  function listed(adapter: string, channel: NamedChannel): ListedChannel {
    const workspace = platforms.get(adapter)?.adapter.traits?.hasWorkspaceChannels ? `${channel.workspaceId}/` : "";
    return { adapter, ...channel, target: `channels/${adapter}:${workspace}${channel.channelId}` };
  }

  return {
    async channel({ adapter, id, workspaceId }: Subject) {
      const found = await ask(adapter, (naming) => naming.channel(id, workspaceId));
      return found && listed(adapter, found);
    },

    person: ({ adapter, id, workspaceId }: Subject) => ask(adapter, (naming) => naming.person(id, workspaceId)),

    /** `unlisted` are the adapters that cannot list theirs, or failed to. */
    async channels(): Promise<{ channels: ListedChannel[]; unlisted: string[] }> {
      const adapters = [...platforms.keys()];
      const lists = await Promise.all(adapters.map((adapter) => ask(adapter, (naming) => naming.channels())));
      return {
        channels: adapters
          .flatMap((adapter, at) => lists[at]?.map((channel) => listed(adapter, channel)) ?? [])
          .sort((a, b) => a.name.localeCompare(b.name)),
        unlisted: adapters.filter((_, at) => !lists[at]),
      };
    },
  };
}

/** The names under which people wrote lately, for those whom no platform can name, such as an app's own users. */
export function lateNames(viewer: Viewer) {
  const read = new Map<string, ReturnType<typeof listTurns>>();
  return async ({ adapter, id, workspaceId }: Subject) => {
    const turns =
      read.get(adapter) ?? listTurns(viewer, { adapter, statuses: ["answered"], limit: TURNS_READ_FOR_NAMES });
    read.set(adapter, turns);
    const { rows } = await turns;
    return rows.find((row) => row.userId === id && (!workspaceId || row.workspaceId === workspaceId))?.userName;
  };
}
