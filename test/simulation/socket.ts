import { WORLD } from "./clock.ts";

/** A WebSocket from the running instance to the fake of Discord's gateway. Frames keep their order, as over TCP. */
export function openSocket({ clock, random, faults }, gateway, url: string) {
  const instance = clock.actor;
  const socket = new EventTarget();
  const arrivals = new Map();
  let isCut = false;

  function carry(to, action: () => void): void {
    const at = Math.max(arrivals.get(to) ?? 0, clock.now + random.between(1, 12));
    arrivals.set(to, at);
    if (!clock.actor.isDead) clock.after(at - clock.now, to, action);
  }
  const emit = (type: string, fields) =>
    carry(instance, () => socket.dispatchEvent(Object.assign(new Event(type), fields)));

  function send(data: string): void {
    if (!isCut && faults.strikes("cut socket", instance.name)) {
      isCut = true;
      clock.after(0, WORLD, () => connection.closed(1006));
      if (faults.strikes("forgotten session", instance.name)) clock.after(0, WORLD, () => gateway.forgetSessions());
      emit("close", { code: 1006 });
    }
    if (isCut) return;
    instance.mayFail(`${instance.name} ← gateway`);
    emit("message", { data });
  }

  let connection: { receive(text: string): void; closed(code: number): void };
  carry(WORLD, () => {
    connection = gateway.accept({ url, send, close: (code = 1006) => emit("close", { code }) });
  });
  instance.onDeath = () => clock.after(20, WORLD, () => connection?.closed(1006));
  return Object.assign(socket, {
    send: (text: string) => carry(WORLD, () => connection.receive(text)),
    close: (code: number) => carry(WORLD, () => connection.closed(code)),
  });
}
