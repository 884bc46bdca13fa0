import type { RESTJSONErrorCodes } from "discord-api-types/v10";

const ERRORS = {
  unauthorized: [401, 0, "401: Unauthorized"],
  unknownRoute: [404, 0, "404: Not Found"],
  unknownChannel: [404, 10003, "Unknown Channel"],
  unknownGuild: [404, 10004, "Unknown Guild"],
  unknownMember: [404, 10007, "Unknown Member"],
  unknownMessage: [404, 10008, "Unknown Message"],
  unknownEmoji: [400, 10014, "Unknown Emoji"],
  unknownWebhook: [404, 10015, "Unknown Webhook"],
  unknownInteraction: [404, 10062, "Unknown interaction"],
  acknowledged: [400, 40060, "Interaction has already been acknowledged."],
  tooLarge: [413, 40005, "Request entity too large"],
  notAuthor: [403, 50005, "Cannot edit a message authored by another user"],
  emptyMessage: [400, 50006, "Cannot send an empty message"],
  notText: [400, 50008, "Cannot send messages in a non-text channel"],
  missingPermissions: [403, 50013, "Missing Permissions"],
  systemMessage: [403, 50021, "Cannot execute action on a system message"],
  wrongChannelType: [400, 50024, "Cannot execute action on this channel type"],
  expiredToken: [401, 50027, "Invalid Webhook Token"],
  invalidForm: [400, 50035, "Invalid Form Body"],
  invalidJson: [400, 50109, "The request body contains invalid JSON."],
  threadExists: [400, 160004, "A thread has already been created for this message"],
} as const satisfies Record<string, readonly [status: number, code: RESTJSONErrorCodes, message: string]>;

export class DiscordError extends Error {
  readonly status: number;
  readonly code: number;

  constructor(name: keyof typeof ERRORS) {
    const [status, code, message] = ERRORS[name];
    super(message);
    this.status = status;
    this.code = code;
  }
}

export function ensure(condition: unknown, name: keyof typeof ERRORS): asserts condition {
  if (!condition) throw new DiscordError(name);
}
