import { ADMIN_TOKEN } from "../web/client.ts";

export async function operate(world, method, path, body?, { to = world.instance, headers = {} } = {}) {
  const request = new Request(`http://127.0.0.1/api/admin/${path}`, {
    method,
    headers: { authorization: `Bearer ${ADMIN_TOKEN}`, ...headers },
    body: typeof body === "object" ? JSON.stringify(body) : body,
  });
  const response = await world.post(request, to);
  return { status: response.status, ...(await response.json()) };
}

export const set = (world, target, body, options?) => operate(world, "PUT", `settings/${target}`, body, options);
export const settingsOf = async (world, target) => (await operate(world, "GET", `settings/${target}`)).settings;
export const undo = (world, { change }) => operate(world, "POST", `settings/changes/${change.id}/undo`);
export const channelOf = (platform, id = platform.channelId) => `channels/${platform.name}:${id}`;
