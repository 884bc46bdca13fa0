// What the web API takes and gives. The page imports only the types, and the OpenAPI document is made from the schemas.
import * as z from "zod";
import { MAX_COMMENT_CHARS } from "../lib/contract/rating.ts";
import type { ReplyPart, SourcePart } from "../lib/contract/reply.ts";

const MAX_TEXT_CHARS = 100_000;
const MAX_FILES = 10;

/** Ids become parts of paths and of store keys. */
export const id = z.string().regex(/^[\w-][\w.@+-]{0,99}$/, "must be 1 to 100 letters, digits and . _ - @ +");
export const timeZone = z.string().max(64).optional().describe("The sender's, such as Europe/Berlin. Default: UTC");
/** An id from another system, such as an issue tracker. */
const foreignId = z.string().trim().min(1).max(200);
const name = z.string().trim().min(1).max(80);
const moment = z.number().describe("Milliseconds since 1970");

const person = z.object({ id: z.string(), name: z.string() });
const role = z.enum(["admin", "member"]);
const agent = z.object({ key: z.string(), name: z.string(), description: z.string().optional() });

export const workspace = z.object({ id: z.string(), name: z.string(), role });

export const session = z.object({
  user: person,
  workspaces: z.array(workspace),
  /** `local` needs no sign-in, and with `app` the embedding app decides who is in. `invite` is a session of the bot's own, however it began. */
  signIn: z.enum(["local", "invite", "app"]),
  botName: z.string(),
  agents: z.array(agent).describe("Those that work in any channel"),
  models: z.array(z.string()),
  canDictate: z.boolean(),
  /** Zero when the host has no file store. */
  maxFileBytes: z.number(),
  maxFiles: z.number(),
  maxTextChars: z.number(),
  virtualiseAbove: z.number(),
  keepInMemory: z.number(),
  /** Something for the page to show, such as that the model is a demo. */
  notice: z.string().optional(),
});

export const LIMITS = { maxFiles: MAX_FILES, maxTextChars: MAX_TEXT_CHARS };

export const linkCheck = z.strictObject({
  invite: z.string().max(200).describe("What follows #invite= in the link"),
  clientId: id.min(16).optional().describe("A random secret. Joining again with the same one gives the same person"),
});
export const joining = linkCheck.extend({
  name: name.optional().describe("Needed by someone who is new to the workspace"),
  ifNameTaken: z.enum(["number", "refuse"]).default("number").describe("Numbered, a second Sam is Sam (2)"),
});
export const link = z.object({
  workspace,
  /** Whom it signs in as. An invite has nobody. */
  user: person.optional(),
});

export const newInvite = z.strictObject({
  role: role.default("member"),
  days: z.int().min(1).max(365).default(7),
  uses: z.int().min(1).max(10_000).optional().describe("Default: 25. A link for an admin is for one person"),
});
export const signInLink = z.object({ url: z.string().describe("/chat#invite=…"), expiresAt: moment });
export const invite = signInLink.extend({ id: z.string(), role, uses: z.number().describe("How many are left") });
export const openInvite = invite.omit({ url: true }).extend({ madeBy: z.string().optional() });

export const member = person.extend({ role, email: z.string().optional(), isKey: z.literal(true).optional() });
export const memberChange = z.strictObject({ role });
export const workspaceChange = z.strictObject({ name });

export const device = z.object({
  id: z.string(),
  name: z.string(),
  /** How it signed in. */
  way: z.enum(["invite", "device", "operator", "provider"]),
  seenAt: moment.optional().describe("To the hour"),
  isCurrent: z.boolean(),
});
export const devices = z.object({
  sessions: z.array(device),
  /** The caller's account at the provider, if they have connected one. */
  account: z.object({ email: z.string().optional() }).optional(),
});

export const waysIn = z.object({ provider: z.string().optional().describe("Its name, if there is one") });
export const newSignIn = z.strictObject({
  invite: linkCheck.shape.invite.optional(),
  choosesAccount: z.boolean().optional().describe("Has the provider ask who they are, even if it knows"),
  query: z.string().max(500).default("").describe("That of the chat page to come back to"),
});

const channelType = z.enum(["general", "issue", "agent", "mini-apps"]);

export const channel = z.object({
  id: z.string(),
  name: z.string(),
  type: channelType,
  /** The id, the agent's key or the app's id. */
  ref: z.string().optional(),
  isPrivate: z.literal(true).optional().describe("A chat that only the caller can reach"),
  pinnedAgent: z.string().optional(),
  /** The caller's own setting. */
  notifyOnComplete: z.boolean(),
});

export const listedChannel = channel.extend({
  isUnread: z.boolean(),
  needsDecision: z.boolean().describe("An approval or a question is open"),
});

/** A channel with a `ref` is made once: asking again gives the same one. */
export const newChannel = z
  .strictObject({
    type: channelType.default("general"),
    name: name.optional(),
    ref: foreignId.optional(),
    isPrivate: z.boolean().optional(),
  })
  .refine(({ type, isPrivate }) => !isPrivate || type === "general", {
    path: ["isPrivate"],
    error: "is for the type general",
  })
  .refine(({ type, ref }) => (type === "general") === !ref, { path: ["ref"], error: "is for every type but general" })
  .refine(({ name, ref, isPrivate }) => name ?? ref ?? isPrivate, { path: ["name"], error: "is needed" });

export const channelChange = z.strictObject({
  name: name.optional(),
  pinnedAgent: z.string().max(40).nullable().optional(),
  notifyOnComplete: z.boolean().optional(),
});

export const reading = z.strictObject({ revision: z.int().min(0) });

export const file = z.object({ id: z.string(), name: z.string(), mimeType: z.string(), size: z.number().optional() });

export const draft = z.object({ text: z.string(), files: z.array(file) });
export const draftChange = z.strictObject({
  text: z.string().max(MAX_TEXT_CHARS),
  fileIds: z.array(id).max(MAX_FILES).default([]),
});

export const todo = z.object({ id: z.string(), text: z.string(), done: z.boolean() });
const todoText = z.string().trim().min(1).max(500);
export const todoChange = z.strictObject({ text: todoText.optional(), done: z.boolean().optional() });

const entryBase = z.object({
  id: z.string(),
  /** Orders the channel. A reply that goes on after an approval or a question moves to the end. */
  position: z.number(),
  /** The channel's revision when it last changed. Of two copies, the higher one is right. */
  revision: z.number(),
  at: moment,
  /** Markdown. */
  text: z.string(),
});

const messageEntry = entryBase.extend({
  kind: z.literal("message"),
  clientId: z.string(),
  author: person.extend({ isAdmin: z.literal(true).optional().describe("When they wrote it") }),
  files: z.array(file),
  isEdited: z.boolean().optional(),
});

const sourcePart = z.object({
  type: z.literal("source"),
  url: z.string().optional().describe("A page's address, always http or https. A document has none"),
  title: z.string().optional(),
  filename: z.string().optional(),
  mediaType: z.string().optional(),
  isCited: z.boolean().describe("The answer refers to it. Otherwise it was only found"),
}) satisfies z.ZodType<SourcePart>;

const replyEntry = entryBase.extend({
  kind: z.literal("reply"),
  /** The id of the message that it answers. */
  answers: z.string(),
  /** Finds its trace and its log lines. */
  reference: z.string(),
  agent: z.string(),
  status: z.enum(["pending", "streaming", "waiting_for_user", "completed", "error"]),
  /** All but the closing text, which is `text`, and the reasoning that is still being written, which is `thinking`. */
  parts: z.array(z.union([sourcePart, z.looseObject({ type: z.string() })])) as unknown as z.ZodType<ReplyPart[]>,
  thinking: z.string(),
  artifacts: z.array(file),
  /** The id of the person who asked. */
  requester: z.string(),
  /** How many of its chain's steps, and of its reasoning parts, come from before its last wait for a person. */
  earlier: z.object({ steps: z.number(), reasonings: z.number() }).optional(),
  /** Why it is taking longer, while it waits to be tried again. */
  delay: z.string().optional(),
});

/** A button of a card, or with `options` a select. */
const control = z.object({
  actionId: z.string(),
  label: z.string(),
  value: z.string().optional(),
  tone: z.enum(["primary", "danger"]).optional(),
  isDisabled: z.boolean().optional(),
  options: z.array(z.object({ label: z.string(), value: z.string() })).optional(),
});

/** The bot's own sentence, or what a handler posted. */
const noticeEntry = entryBase.extend({
  kind: z.literal("notice"),
  answers: z.string(),
  isPlain: z.boolean(),
  controls: z.array(control).optional(),
  /** Only the caller can see it. */
  isPrivate: z.boolean().optional(),
});

export const entry = z.discriminatedUnion("kind", [messageEntry, replyEntry, noticeEntry]);

export const trace = replyEntry
  .pick({ reference: true, status: true, parts: true, artifacts: true })
  .extend({ agent: z.string().optional() });

export const toolCall = z.object({
  id: z.string(),
  toolName: z.string(),
  input: z.unknown(),
  output: z.unknown().describe("What the model was given"),
  raw: z.string().describe("The tool's whole result as text"),
  durationMs: z.number(),
});

export const pageQuery = z.object({
  before: z.coerce.number().int().min(0).optional(),
  after: z.coerce.number().int().min(0).optional(),
  limit: z.coerce.number().int().min(1).max(500).default(50),
});

/** Oldest first. `hasMore` looks the way that was asked for: back, unless `after` was given. */
export const entryPage = z.object({ entries: z.array(entry), hasMore: z.boolean() });

const channelState = z.object({
  revision: z.number(),
  channel,
  todos: z.array(todo),
  /** The ids of the messages whose turns have not ended. */
  waiting: z.array(z.string()),
});

/** All that the page needs to open a channel, with its latest entries. */
export const channelView = z.object({
  ...channelState.shape,
  ...entryPage.shape,
  agents: z.array(agent).describe("Those that work here"),
  draft,
  /** The caller's own, by the reference of their reply. Missing where rating is switched off. */
  ratings: z.record(z.string(), z.enum(["good", "bad"])).optional(),
});

export const channelEvent = z.discriminatedUnion("type", [
  z.object({ type: z.literal("entry"), entry }),
  z.object({ type: z.literal("removed"), id: z.string(), revision: z.number() }),
  /** What a reply has gained since that revision of it. It replaces the last such event, and is void for another revision. */
  z.object({ type: z.literal("live"), id: z.string(), revision: z.number(), text: z.string(), thinking: z.string() }),
  /** Comes once the stream has caught up, and whenever any of it changes. */
  channelState.extend({ type: z.literal("state"), isRefused: z.literal(true).optional() }),
  /** The caller's role in the workspace has changed. */
  z.object({ type: z.literal("role"), role }),
  /** Too much was missed. Open the channel afresh. */
  z.object({ type: z.literal("reset") }),
  /** Only with `withList`: the caller's list of channels may have changed. */
  z.object({ type: z.literal("list") }),
]);

/** Sending again with the same `clientId` changes nothing. The message's id is `<user id>~<clientId>`. */
export const newMessage = z
  .strictObject({
    clientId: id,
    text: z.string().max(MAX_TEXT_CHARS),
    fileIds: z.array(id).max(MAX_FILES).default([]),
    /** Left out: an agent that the text opens with as `@key`, then the pinned one. */
    agent: z.string().max(40).optional(),
    retries: z
      .string()
      .max(500)
      .optional()
      .describe("The id of the message that it repeats. The answer asks before it repeats a side effect"),
    timeZone,
  })
  .refine(({ text, fileIds }) => text.trim() || fileIds.length, { path: ["text"], error: "is empty" });
export const messageChange = z.strictObject({ text: z.string().max(MAX_TEXT_CHARS), timeZone });
export const sent = z.object({ id: z.string() });

export const stopping = z.strictObject({ clientId: id });

/** `approve` for a confirmation. For a question, the index of a `choice` or a typed `answer`. */
export const decision = z
  .strictObject({
    clientId: id,
    approve: z.boolean().optional(),
    choice: z.int().min(0).max(9).optional(),
    answer: z.string().trim().min(1).max(MAX_TEXT_CHARS).optional(),
  })
  .refine(({ approve, choice, answer }) => [approve, choice, answer].filter((it) => it !== undefined).length === 1, {
    error: "needs exactly one of approve, choice and answer",
  });

/** `value` is that of the button, or of the option that was picked. */
export const press = z.strictObject({ clientId: id, actionId: z.string(), value: z.string().optional() });
/** It replaces the caller's earlier rating of that reply. Without a `comment`, theirs stays while the verdict does. */
export const rating = z.strictObject({
  verdict: z.enum(["good", "bad"]),
  comment: z.string().max(MAX_COMMENT_CHARS).optional(),
});

export const newUpload = z.strictObject({
  name: z.string().trim().min(1).max(255),
  mimeType: z.string().max(255),
  size: z.int().min(1, "is zero, so the file is empty"),
});
/** The file is sent in parts of `partBytes`, numbered from 0, in any order. A part may be sent again. */
export const upload = file.extend({ partBytes: z.number() });

/** `problem` is missing if the file can be read. Otherwise it says why not, and what to do. */
export const fileCheck = file.extend({ problem: z.string().optional() });

export const transcript = z.object({ text: z.string() });

export const searchQuery = z.object({
  q: z.string().max(200).describe("Words in any case, which may be parts of longer ones. Quotes make a phrase"),
  before: z.coerce.number().int().min(0).optional().describe("The `next` of the page before"),
  limit: z.coerce.number().int().min(1).max(50).default(20),
});

const found = entryBase.pick({ id: true, position: true, at: true }).extend({
  channel,
  author: z.string().optional().describe("The name of the person who wrote it. The bot's entries have none"),
  agent: z.string().optional(),
  excerpt: z.string(),
});
export const searchResults = z.object({ results: z.array(found), next: z.number().optional() });

export const exportQuery = z.object({ format: z.enum(["markdown", "json"]).default("markdown") });

/** The body of every refusal. `error` is a sentence that is fit to show. */
export const problem = z.object({ error: z.string() });

export type Session = z.infer<typeof session>;
export type Workspace = z.infer<typeof workspace>;
export type Member = z.infer<typeof member>;
export type Invite = z.infer<typeof invite>;
export type OpenInvite = z.infer<typeof openInvite>;
export type Link = z.infer<typeof link>;
export type SignInLink = z.infer<typeof signInLink>;
export type Device = z.infer<typeof device>;
export type Devices = z.infer<typeof devices>;
export type WaysIn = z.infer<typeof waysIn>;
/** Why the provider's sign-in sends someone back to `/chat#refused=…`. */
export type SignInRefusal = "lapsed" | "denied" | "failed" | "not_allowed" | "unverified" | "removed" | "taken";
export type Channel = z.infer<typeof channel>;
export type ListedChannel = z.infer<typeof listedChannel>;
export type Found = z.infer<typeof found>;
export type SearchResults = z.infer<typeof searchResults>;
export type ChannelView = z.infer<typeof channelView>;
export type ChannelEvent = z.infer<typeof channelEvent>;
export type Entry = z.infer<typeof entry>;
export type EntryPage = z.infer<typeof entryPage>;
export type FileRef = z.infer<typeof file>;
export type Draft = z.infer<typeof draft>;
export type Decision = z.infer<typeof decision>;
export type Control = z.infer<typeof control>;
export type Press = z.infer<typeof press>;
export type Todo = z.infer<typeof todo>;
export type Upload = z.infer<typeof upload>;

/** An entry as the server stores it. */
export type StoredEntry = Entry | { kind: "removed"; id: string; revision: number };
