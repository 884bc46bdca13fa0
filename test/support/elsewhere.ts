/** What a tool or another service does with the bot's token, beside the answer to `sent`. Each gives the new id. */
export function elsewhere(fake, sent) {
  const { env } = fake;

  async function send(url, authorization, body) {
    const isForm = body instanceof FormData;
    const headers = { authorization, ...(!isForm && { "content-type": "application/json" }) };
    const request = new Request(url, { method: "POST", headers, body: isForm ? body : JSON.stringify(body) });
    return (await fake.fetch(request)).json().catch(() => ({}));
  }

  if (fake.name === "discord") {
    async function post(body) {
      const channel = fake.botMessages(sent).at(-1)?.channel ?? sent.room;
      return (await send(`${env.DISCORD_API_URL}/channels/${channel}/messages`, `Bot ${env.DISCORD_BOT_TOKEN}`, body))
        .id;
    }
    function upload(name, data) {
      const form = new FormData();
      form.set("payload_json", JSON.stringify({ attachments: [{ id: 0, filename: name, description: name }] }));
      form.set("files[0]", new File([data], name));
      return post(form);
    }
    return { post: (content) => post({ content }), upload };
  }

  const call = (method, args) => send(env.SLACK_API_URL + method, `Bearer ${env.SLACK_BOT_TOKEN}`, args);
  const [channel, thread] = sent.room.split(":");
  const place = { channel, thread_ts: thread };
  const recipient = { recipient_user_id: fake.userId, recipient_team_id: fake.teamId };
  return {
    post: async (text, more = {}) => (await call("chat.postMessage", { ...place, text, ...more })).ts,
    stream: async (text) =>
      (await call("chat.startStream", { ...place, ...recipient, chunks: [{ type: "markdown_text", text }] })).ts,
    async upload(filename, data) {
      const reserve = new Request(`${env.SLACK_API_URL}files.getUploadURLExternal`, {
        method: "POST",
        headers: { authorization: `Bearer ${env.SLACK_BOT_TOKEN}` },
        body: new URLSearchParams({ filename, length: String(data.length) }),
      });
      const { upload_url: url, file_id: id } = await (await fake.fetch(reserve)).json();
      await fake.fetch(new Request(url, { method: "POST", body: data }));
      await call("files.completeUploadExternal", { files: [{ id }], channel_id: channel, thread_ts: thread });
      return fake.botMessages(sent).at(-1).id;
    },
  };
}
