import type { Environment } from "../../config/environment.ts";
import type { Platforms } from "../../config/platforms.ts";
import type { Settings } from "../../config/settings.ts";
import type { Log } from "../../contract/host.ts";
import type { Stores } from "../../store/connect.ts";
import type { Coordinator } from "../../store/coordinator.ts";
import type { Records } from "../../store/run-records.ts";
import { createVault } from "../../store/vault.ts";
import { signInsOf } from "../../tools/mcp/sign-ins.ts";
import type { Names } from "../../turn/people.ts";

export interface DataParts {
  id: string;
  settings: Pick<Settings, "retention">;
  environment: Environment;
  stores: Stores;
  coordinator: Coordinator;
  platforms: Platforms;
  records: Pick<Records, "artifact">;
  names: Names;
  log: Log;
}

/** The two halves of `adapter:id`. An id may hold colons of its own. */
export function partsOf(subject: string): { adapter: string; id: string } {
  const colon = subject.indexOf(":");
  return { adapter: subject.slice(0, colon), id: subject.slice(colon + 1) };
}

export function signInsOfPerson({ id: botId, stores, environment, log }: DataParts, person: string) {
  const { adapter, id } = partsOf(person);
  return signInsOf(createVault(stores.db, botId), environment.env, log, `${adapter}/${id}`);
}
