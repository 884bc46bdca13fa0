import { type Context, createContext, use } from "react";
import type { Session } from "../protocol.ts";
import type { ChannelStore } from "./channel/store.ts";

export const SessionContext = createContext<Session | undefined>(undefined);
export const StoreContext = createContext<ChannelStore | undefined>(undefined);

function useProvided<Value>(context: Context<Value | undefined>): Value {
  const value = use(context);
  if (!value) throw new Error("A component is outside the context that it needs");
  return value;
}

export const useSession = () => useProvided(SessionContext);
export const useStore = () => useProvided(StoreContext);

export const agentName = ({ agents }: Session, key: string) => agents.find((agent) => agent.key === key)?.name ?? key;

/** A bot with one agent goes by its own name. */
export const speakerName = (session: Session, agent: string | undefined) =>
  agent && session.agents.length > 1 ? agentName(session, agent) : session.botName;
