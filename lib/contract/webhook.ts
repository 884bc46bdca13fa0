import type { ChannelRef } from "./directory.ts";
import type { Host } from "./host.ts";
import type { Message, Place } from "./message.ts";
import type { Rating } from "./rating.ts";

export interface Webhook {
  method: string;
  url: string;
  headers: Headers;
  body: string;
  /** Keeps work alive that may outlast the response. */
  waitUntil?: Host["waitUntil"];
}

export interface Received<P extends Place = Place> {
  message?: Message<P> | undefined;
  /** For a platform that sends several messages in one webhook: those after the first. */
  more?: Message<P>[] | undefined;
  /** It is stored before `message`, which may be the same reaction for a handler. */
  rating?: Rating | undefined;
  /** A channel that this delivery shows to be a group DM, whether or not it holds a message for the bot. */
  privateChannel?: ChannelRef | undefined;
  /** The acknowledgement's JSON body. It is sent only once the message is stored. */
  ack?: object;
  /** Replaces `ack`, for a platform that wants something other than JSON. */
  response?: Response;
  /** The platform says that it has tried this delivery before. */
  mayRepeat?: boolean;
  /** The platform will not send this delivery again if it is refused. */
  isLastTry?: boolean;
  /** For a command: the JSON body that answers it on the spot with a sentence. */
  decline?(sentence: string, mayPass?: boolean): object;
}

/** Where operators have switched `autoRespond` on or off, which wins over the configuration. */
export interface AutoRespondSettings {
  /** To be awaited for a new post that is not addressed to the bot, before `says`. It never rejects. */
  refresh(): Promise<void>;
  says(channelId: string): boolean | undefined;
}

export const respondsIn = ({ autoRespond, autoRespondSettings }: Admits, channelId: string): boolean =>
  autoRespondSettings?.says(channelId) ?? autoRespond.includes(channelId);

/** What the configuration lets through, beyond people's messages to the bot. */
export interface Admits {
  /** Channels in which each new post, also another bot's, counts as a mention. A thread reply there does not. */
  autoRespond: string[];
  /** Missing where the operator's routes are off. */
  autoRespondSettings?: AutoRespondSettings | undefined;
  /** Other bots, by user or bot id, whose messages are treated like a person's. Never this bot itself. */
  bots: string[];
  /** Whether a handler wants reactions. Those of bots never pass. */
  reactions: boolean;
  /** Whether people may rate answers. */
  ratings?: boolean;
}
