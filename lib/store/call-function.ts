import { lazily } from "../support/lazily.ts";
import { prepareCall } from "./call.ts";
import type { Database } from "./postgres/index.ts";
import { functionSchema } from "./sql/index.ts";

const schema = lazily(functionSchema);

/** Calls one of the functions in `./sql` that is used too rarely to be kept prepared. */
export const callFunction = async <Result>(db: Database, name: string, input: object): Promise<Result> =>
  prepareCall<Result>(db, await schema(), name)(input);
