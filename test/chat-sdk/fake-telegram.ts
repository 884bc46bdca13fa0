import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { createTelegramAdapter } from "@chat-adapter/telegram";

const TOKEN = "900:fake-token";
const SECRET = "fake-secret";
export const BOT = { id: 900, is_bot: true, first_name: "Helper", username: "helper_bot" };
export const PERSON = { id: 11, is_bot: false, first_name: "Requester" };
export const OTHER = { id: 12, is_bot: false, first_name: "Bystander" };
export const DM = { id: PERSON.id, type: "private" };
export const GROUP = { id: -1005, type: "supergroup", title: "Team" };

export const refusal = (error_code, description, parameters?) => ({ ok: false, error_code, description, parameters });

const silent = { debug() {}, info() {}, warn() {}, error() {}, child: () => silent };

async function readParams(request) {
  const body = new Response(await buffer(request), { headers: { "content-type": request.headers["content-type"] } });
  return request.headers["content-type"].includes("json") ? body.json() : Object.fromEntries(await body.formData());
}

/** The part of the Bot API that the adapter calls. It listens on loopback, as the adapter uses the global `fetch`. */
export async function startFakeTelegram({ hasRichMessages = true } = {}) {
  const messages = [];
  const calls = [];
  let lastId = 100;

  const wire = ({ id, chatId, text }) => ({
    message_id: id,
    date: Math.floor(Date.now() / 1000),
    chat: { id: chatId, type: chatId < 0 ? "supergroup" : "private" },
    from: BOT,
    text,
  });
  const contentOf = (params) => ({
    text: params.rich_message?.markdown ?? params.text ?? "",
    buttons: params.reply_markup?.inline_keyboard.flat() ?? [],
  });

  function send(params) {
    const { chat_id, message_thread_id: topic, document } = params;
    const message = { id: ++lastId, chatId: Number(chat_id), topic, document, ...contentOf(params) };
    messages.push(message);
    return { ok: true, result: wire(message) };
  }

  function answer(method, params) {
    const message = messages.find(({ id, chatId }) => id === params.message_id && chatId === Number(params.chat_id));
    if (params.text?.length > 4096) return refusal(400, "Bad Request: message is too long");
    if (contentOf(params).buttons.some((button) => Buffer.byteLength(button.callback_data ?? "") > 64)) {
      return refusal(400, "Bad Request: BUTTON_DATA_INVALID");
    }
    switch (method) {
      case "getMe":
        return { ok: true, result: BOT };
      case "sendRichMessage":
        return hasRichMessages ? send(params) : refusal(404, "Not Found");
      case "sendMessage":
      case "sendDocument":
        return send(params);
      case "editMessageText":
        if (!message) return refusal(400, "Bad Request: message to edit not found");
        if (JSON.stringify({ ...message, ...contentOf(params) }) === JSON.stringify(message)) {
          return refusal(400, "Bad Request: message is not modified");
        }
        return { ok: true, result: wire(Object.assign(message, contentOf(params))) };
      case "deleteMessage":
        if (!message) return refusal(400, "Bad Request: message to delete not found");
        messages.splice(messages.indexOf(message), 1);
        return { ok: true, result: true };
      case "sendChatAction":
      case "answerCallbackQuery":
      case "setMessageReaction":
        return { ok: true, result: true };
      default:
        return refusal(404, "Not Found");
    }
  }

  const server = createServer({ keepAliveTimeout: 0 }, async (request, response) => {
    const [, token, method] = request.url.split("/");
    const params = await readParams(request);
    calls.push({ method, params, at: Date.now() });
    const fault = token === `bot${TOKEN}` ? await fake.fault(method, params) : refusal(401, "Unauthorized");
    if (fault === "reset") return response.destroy();
    const reply = fault ?? answer(method, params);
    response.writeHead(reply.error_code ?? 200, { "content-type": "application/json" }).end(JSON.stringify(reply));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const apiUrl = `http://127.0.0.1:${server.address().port}`;
  const update = (fields) => ({ update_id: ++lastId, ...fields });

  const fake = {
    messages,
    calls,
    /** May return a refusal, or "reset" to drop the connection. */
    fault: (_method, _params) => undefined,
    adapter: (config = {}) =>
      createTelegramAdapter({ botToken: TOKEN, secretToken: SECRET, apiUrl, logger: silent, ...config }),
    texts: (chat) => messages.filter(({ chatId }) => chatId === chat.id).map(({ text }) => text),
    update,
    say(chat, text, fields = {}) {
      const command = /^\/\S+/.exec(text ?? "");
      const entities = command ? [{ type: "bot_command", offset: 0, length: command[0].length }] : undefined;
      const date = Math.floor(Date.now() / 1000);
      return update({ message: { message_id: ++lastId, date, chat, from: PERSON, text, entities, ...fields } });
    },
    press(message, label, from = PERSON) {
      const data = message.buttons.find(({ text }) => text.includes(label)).callback_data;
      const pressed = { ...wire(message), message_thread_id: message.topic };
      return update({ callback_query: { id: String(++lastId), from, message: pressed, data } });
    },
    webhook: (body, secret = SECRET) => ({
      url: "http://127.0.0.1:1/api/webhooks/telegram",
      method: "POST",
      headers: new Headers({ "content-type": "application/json", "x-telegram-bot-api-secret-token": secret }),
      body: typeof body === "string" ? body : JSON.stringify(body),
    }),
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
  return fake;
}
