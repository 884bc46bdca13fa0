import type { APIAllowedMentions, APIEmbed, RESTPostAPIChannelMessageJSONBody } from "discord-api-types/v10";
import { asSeen, type Fields, isFields, type Unchecked, withoutCode } from "../platform/values.ts";
import { readAttachments } from "./cdn.ts";
import { ensure } from "./errors.ts";
import { type DiscordMessage, type Guild, MessageFlag } from "./guild.ts";

const MAX_CONTENT_CHARS = 2_000;
const MAX_EMBEDS = 10;
const MAX_EMBED_CHARS = 6_000;
const MAX_ACTION_ROWS = 5;
const MAX_COMPONENTS = 40;

type Body = Pick<DiscordMessage, "content" | "embeds" | "components" | "files" | "flags">;

export interface Content extends Body {
  pings: boolean;
  notified: string[];
}

const BLANK: Body = { content: "", embeds: [], components: [], files: [], flags: 0 };

/** Checks a create or an edit. In an edit, a missing field is kept and a null one is cleared. */
export function readContent(
  args: Unchecked<RESTPostAPIChannelMessageJSONBody>,
  { previous = BLANK, viaWebhook = false } = {},
): Content {
  const merged: typeof args = { ...previous, ...args };
  const [text, embeds, components, newFlags] = [
    merged.content ?? "",
    merged.embeds ?? [],
    merged.components ?? [],
    merged.flags ?? 0,
  ];
  ensure(typeof text === "string" && [...text].length <= MAX_CONTENT_CHARS, "invalidForm");
  ensure(isList(embeds) && embedsFit(embeds) && isList(components) && typeof newFlags === "number", "invalidForm");
  const permanent = MessageFlag.IsComponentsV2 | MessageFlag.Ephemeral | MessageFlag.HasThread;
  const flags = (newFlags & ~MessageFlag.Loading) | (previous.flags & permanent);
  const content = text.trim();
  const usesV2 = (flags & MessageFlag.IsComponentsV2) !== 0;
  ensure(usesV2 ? !content && embeds.length === 0 : components.length <= MAX_ACTION_ROWS, "invalidForm");
  ensure(componentsFit(flatten(components)), "invalidForm");
  const files = readAttachments(args, previous.files);
  ensure(content || embeds.length > 0 || components.length > 0 || files.length > 0, "emptyMessage");
  // Each write decides afresh: an edit without `allowed_mentions` goes back to the defaults.
  const allowed = args.allowed_mentions ?? { parse: viaWebhook ? ["users"] : ["users", "roles", "everyone"] };
  return {
    content,
    embeds,
    components,
    files,
    flags,
    ...readPings([content, ...displayedTexts(components)].join("\n"), allowed),
  };
}

export function show(guild: Guild, message: DiscordMessage, { pings, ...body }: Content): Fields {
  Object.assign(message, body, { hidden: false, buttons: choicesOf(body.components).map(({ label }) => label) });
  if (message.interaction?.original === message && repeatsQuestion(guild, message)) message.fromBot = false;
  const embeds = body.flags & MessageFlag.SuppressEmbeds ? [] : body.embeds.map(rendered);
  const texts = [asSeen(body.content), ...embeds.flatMap(embedTexts), ...displayedTexts(body.components)];
  guild.transcript.write(message, texts.filter(Boolean).join("\n"), pings);
  guild.announce(message.versions.length > 1 ? "MESSAGE_UPDATE" : "MESSAGE_CREATE", message);
  return guild.toRaw(message);
}

/** A command's response that holds only words under its sender's name reads as their message. */
const repeatsQuestion = (guild: Guild, { content, embeds: [embed], interaction }: DiscordMessage) =>
  !content && isFields(embed?.author) && embed.author.name === guild.rawUser(interaction?.user ?? "").global_name;

function readPings(text: string, allowed: unknown): Pick<Content, "pings" | "notified"> {
  ensure(isFields(allowed), "invalidForm");
  const { parse = [], roles = [], users = [] }: Unchecked<APIAllowedMentions> = allowed;
  ensure(Array.isArray(parse) && Array.isArray(roles) && Array.isArray(users), "invalidForm");
  ensure(
    parse.every((kind) => ["users", "roles", "everyone"].includes(kind)),
    "invalidForm",
  );
  ensure(
    !(parse.includes("roles") && roles.length > 0) && !(parse.includes("users") && users.length > 0),
    "invalidForm",
  );
  const live = withoutCode(text);
  const allowedOf = (pattern: RegExp, kind: string, listed: unknown[]) =>
    Array.from(live.matchAll(pattern), ([, id = ""]) => id).filter((id) => parse.includes(kind) || listed.includes(id));
  const groups = allowedOf(/<@&(\d+)>/g, "roles", roles);
  return {
    pings: groups.length > 0 || (parse.includes("everyone") && /@(?:everyone|here)/.test(live)),
    notified: [...new Set([...allowedOf(/<@!?(\d+)>/g, "users", users), ...groups])],
  };
}

const isList = (value: unknown): value is Fields[] => Array.isArray(value) && value.every(isFields);
const fits = (text: unknown, limit: number) => String(text ?? "").length <= limit;
const fieldsOf = (embed: Unchecked<APIEmbed>) => (isList(embed.fields) ? embed.fields : []);

function embedTexts(embed: Unchecked<APIEmbed>): string[] {
  const footer = isFields(embed.footer) ? embed.footer.text : undefined;
  const author = isFields(embed.author) ? embed.author.name : undefined;
  const fields = fieldsOf(embed).flatMap(({ name, value }) => [name, value]);
  return [author, embed.title, embed.description, ...fields, footer].filter((text) => typeof text === "string");
}

/** As a reader sees it: without the fences of code, or the backslashes that escape Markdown outside it. */
function rendered(embed: Unchecked<APIEmbed>): Fields {
  const visible = (text: unknown) =>
    typeof text === "string" && text.replace(/\\([^\w\s]|_)|```\n([\s\S]*?)\n```/g, "$1$2");
  return { ...embed, title: visible(embed.title), description: visible(embed.description) };
}

function embedsFit(embeds: Fields[]): boolean {
  const embedFits = (embed: Unchecked<APIEmbed>) =>
    fits(embed.title, 256) &&
    fits(embed.description, 4_096) &&
    fieldsOf(embed).length <= 25 &&
    fieldsOf(embed).every(({ name, value }) => fits(name, 256) && fits(value, 1_024));
  return (
    embeds.length <= MAX_EMBEDS && embeds.every(embedFits) && fits(embeds.flatMap(embedTexts).join(""), MAX_EMBED_CHARS)
  );
}

const childrenOf = (component: Fields) => (isList(component.components) ? component.components : []);
const flatten = (components: Fields[]): Fields[] =>
  components.flatMap((parent) => [parent, ...flatten(childrenOf(parent))]);
const displayedTexts = (components: Fields[]) =>
  flatten(components).flatMap(({ content }) => (typeof content === "string" ? content : []));
export const buttonsOf = (components: unknown): Fields[] =>
  flatten(isList(components) ? components : []).filter(({ type }) => type === 2);

/** What can be pressed or picked, each with the `data` of the interaction that results. */
export const choicesOf = (components: unknown) =>
  flatten(isList(components) ? components : []).flatMap(({ type, label, custom_id, options }) => {
    const data = { component_type: type, custom_id };
    if (type === 2) return { label, data };
    return isList(options) ? options.map(({ label, value }) => ({ label, data: { ...data, values: [value] } })) : [];
  });

function componentsFit(components: Fields[]): boolean {
  const ids = components.flatMap(({ custom_id: id }) => id ?? []);
  const componentFits = (component: Fields) =>
    typeof component.type === "number" &&
    fits(component.label, 80) &&
    fits(component.custom_id, 100) &&
    (component.type !== 1 || childrenOf(component).length <= 5);
  return components.length <= MAX_COMPONENTS && components.every(componentFits) && new Set(ids).size === ids.length;
}
