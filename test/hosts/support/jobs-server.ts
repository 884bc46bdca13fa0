import { runProgram } from "../../../lib/hosts/node/process.ts";
import { serveAsProgram } from "../../../lib/hosts/node/serve.ts";
import bot from "./jobs-bot.ts";

await runProgram(async () => void (await serveAsProgram(bot)));
