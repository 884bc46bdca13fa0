import { runProgram } from "../lib/hosts/node/process.ts";
import { serveAsProgram } from "../lib/hosts/node/serve.ts";

await runProgram(async () => {
  // Imported late, so that the configuration can read the variables in .env.
  const { default: bot } = await import("../bot.config.ts");
  if (process.env.NODE_ENV?.trim() !== "development") return void (await serveAsProgram(bot));
  const { serveForDevelopment } = await import("../cli/dev/serve.ts");
  const { describeAddresses } = await import("../cli/dev/addresses.ts");
  console.log(describeAddresses((await serveForDevelopment(bot)).addresses));
});
