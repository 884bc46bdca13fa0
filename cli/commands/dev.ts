import { statSync } from "node:fs";
import { resolve } from "node:path";
import { command, wholeNumber } from "../command.ts";
import { CommandError } from "../failure.ts";
import { STORE_ARGS } from "../variables.ts";

export default command({
  args: {
    folder: { type: "positional", required: false, description: "The project. Default: the current folder" },
    port: { type: "string", valueHint: "number", description: "Default: PORT, or 3000. 0 takes a free one" },
    ...STORE_ARGS,
  },
  async run({ folder, port, dotenv, embedded, json }) {
    if (folder) {
      if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory())
        throw new CommandError(`There is no folder ${folder}.`, "usage");
      dotenv &&= resolve(dotenv);
      process.chdir(folder);
    }
    if (port) process.env.PORT = String(wholeNumber("port", port, 0, 65_535));
    const { supervise } = await import("../dev/supervise.ts");
    await supervise({ dotenv, embedded, isJson: Boolean(json) });
    return undefined;
  },
});
