import { createWorker } from "../../../lib/hosts/cloudflare/index.ts";
import bot from "./jobs-bot.ts";

const worker = createWorker(bot);

export const { Conversation, Listener } = worker;
export default worker.handler;
