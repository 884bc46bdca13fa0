import { command, wholeNumber } from "../command.ts";
import { STORE_ARGS } from "../variables.ts";

export default command({
  args: {
    port: { type: "string", valueHint: "number", description: "Default: PORT, or 3000. 0 takes a free one" },
    ...STORE_ARGS,
  },
  async run({ port, dotenv, embedded, json }) {
    if (port) process.env.PORT = String(wholeNumber("port", port, 0, 65_535));
    const { supervise } = await import("../dev/supervise.ts");
    await supervise({ dotenv, embedded, isJson: Boolean(json) });
    return undefined;
  },
});
