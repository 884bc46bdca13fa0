import { enter, type InChannel, isAllowed, notFound } from "./route.ts";

// For responses that outlast the check of their request.

const RECHECK_AFTER_MS = 1000;
const SLICE_BYTES = 2 ** 16;

const enterAgain = (call: InChannel) =>
  enter(call, { workspaceId: call.workspace.id, channelId: call.channel.id }) as Promise<InChannel>;

/**
 * For a call that the store has turned away since its last check. It gives the call as it is now if only the caller's
 * role has changed, and otherwise throws how they lost the channel.
 */
export async function checkAfresh(call: InChannel): Promise<InChannel> {
  call.callers.distrust();
  const now = await enterAgain(call);
  if (now.workspace.role === call.workspace.role || now.caller.userId !== call.caller.userId) throw notFound("channel");
  return now;
}

function eachSecond(check: () => Promise<unknown>): () => Promise<void> {
  let checkedAt = performance.now();
  return async () => {
    if (performance.now() - checkedAt < RECHECK_AFTER_MS) return;
    await check();
    checkedAt = performance.now();
  };
}

/** Nobody tells the bot when an app's token or session ends, so the app is asked again. Nothing, for other callers. */
export function appCheckOf(call: InChannel) {
  const { c, callers, caller, workspace, channel } = call;
  if (caller.signIn !== "app") return undefined;
  return eachSecond(async () => {
    const roles = await callers.rolesInApp(c, caller.userId, workspace.id);
    const now = { ...call, caller: { ...caller, author: { ...caller.author, roles } } };
    if (!roles || !(await isAllowed(now, channel.id, channel.isPrivate))) await checkAfresh(call);
  });
}

/** A download that fails once its caller has lost the channel. */
export function whileAllowed(call: InChannel, body: ReadableStream<Uint8Array>): ReadableStream<Uint8Array> {
  const check = eachSecond(() => enterAgain(call));
  const reader = body.getReader();
  let rest: Uint8Array = new Uint8Array();
  async function pull(controller: ReadableStreamDefaultController<Uint8Array>) {
    await check().catch((error: unknown) => reader.cancel().then(() => Promise.reject(error)));
    while (!rest.length) {
      const { done, value } = await reader.read();
      if (done) return controller.close();
      rest = value;
    }
    controller.enqueue(rest.subarray(0, SLICE_BYTES));
    rest = rest.subarray(SLICE_BYTES);
  }
  return new ReadableStream({ pull, cancel: (reason) => reader.cancel(reason) }, { highWaterMark: 0 });
}
