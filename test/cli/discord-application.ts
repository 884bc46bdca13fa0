import { serveOnLoopback } from "./support.ts";

const LIMITED_INTENTS = (1 << 13) | (1 << 15) | (1 << 19);

/** The routes of Discord's API that manage an application, for the credentials of a fake Discord. */
export async function serveApplication({ env }) {
  const application = {
    id: env.DISCORD_APPLICATION_ID,
    name: "Helper",
    verify_key: env.DISCORD_PUBLIC_KEY,
    flags: 1 << 19,
    bot_public: false,
    approximate_guild_count: 1,
    interactions_endpoint_url: "https://bot.example.com/api/webhooks/discord",
  };
  const commands = { global: [] };
  const origin = await serveOnLoopback(async (request) => {
    if (request.headers.get("authorization") !== `Bot ${env.DISCORD_BOT_TOKEN}`) {
      return Response.json({ message: "401: Unauthorized", code: 0 }, { status: 401 });
    }
    const path = new URL(request.url).pathname;
    if (path === "/applications/@me") {
      const { flags = application.flags, ...changes } = request.method === "PATCH" ? await request.json() : {};
      // Of the flags, only the limited intents can be changed.
      changes.flags = (application.flags & ~LIMITED_INTENTS) | (flags & LIMITED_INTENTS);
      return Response.json(Object.assign(application, changes));
    }
    const [, id, scope = "global"] = /^\/applications\/(\d+)(?:\/guilds\/(\d+))?\/commands$/.exec(path) ?? [];
    if (id !== application.id) return Response.json({ message: "Missing Access", code: 50001 }, { status: 403 });
    const present = commands[scope] ?? [];
    if (request.method === "GET") return Response.json(present);
    const body = await request.json();
    // A PUT replaces all commands, and a POST the one with its name and type.
    const others = present.filter(({ name, type }) => name !== body.name || type !== body.type);
    commands[scope] = request.method === "PUT" ? body : [...others, body];
    return Response.json(body);
  });
  return { application, commands, env: { ...env, DISCORD_API_URL: origin } };
}
