// What a message shows besides its text and its files: embeds, components, polls, stickers and reactions.
import type * as D from "discord-api-types/v10";
import * as z from "zod";
import { loose, looseList, type Reads } from "../../lib/support/fields.ts";
import { joinLines } from "../../lib/support/text.ts";

const MAX_COMPONENT_DEPTH = 8;

export const words = loose(z.string());
const emoji = loose(z.object({ id: words, name: words }));
const source = loose(z.object({ name: words, url: words }));

export const media = z.object({
  url: words,
  proxy_url: words,
  content_type: words,
  width: loose(z.number()),
  height: loose(z.number()),
});
export type Media = z.infer<typeof media>;

const described = loose(media.extend({ description: words }));

export const embed = z.object({
  type: words,
  title: words,
  url: words,
  description: words,
  timestamp: words,
  author: source,
  provider: source,
  footer: loose(z.object({ text: words })),
  fields: looseList(z.object({ name: z.string(), value: z.string() })),
  image: described,
  thumbnail: described,
  video: described,
  audio: loose(z.object({ url: words, description: words })),
  components: z.unknown().optional(),
});
export type Embed = z.infer<typeof embed>;

export const poll = z.object({
  question: z.object({ text: words }),
  answers: looseList(z.object({ answer_id: loose(z.number()), poll_media: z.object({ text: words, emoji }) })),
  allow_multiselect: loose(z.boolean()),
  expiry: words,
  results: loose(
    z.object({
      is_finalized: loose(z.boolean()),
      answer_counts: looseList(z.object({ id: z.number(), count: z.number() })),
    }),
  ),
});

export const reactions = looseList(z.object({ count: z.number(), emoji }));

const nested = z.unknown().optional();
/** Any component, or an option, a group or a picture in one. */
const part = z.object({
  type: loose(z.number()),
  content: words,
  label: words,
  description: words,
  placeholder: words,
  emoji,
  url: words,
  default: loose(z.boolean()),
  media: loose(media),
  file: loose(media),
  name: words,
  ...{ components: nested, accessory: nested, options: nested, items: nested, groups: nested },
});
part satisfies Reads<
  typeof part,
  D.APIMessageComponent | D.APISelectMenuOption | D.APIMediaGalleryItem | D.APIOverflowMenuGroup
>;
const parts = looseList(part);
type Part = z.infer<typeof part>;

/** All of them, in reading order. */
function partsOf(components: unknown, depth = 0): Part[] {
  if (!components || depth > MAX_COMPONENT_DEPTH) return [];
  return parts.parse([components].flat()).flatMap((each) => {
    const children = [each.components, each.accessory, each.options, each.items, each.groups];
    return [each, ...children.flatMap((child) => partsOf(child, depth + 1))];
  });
}

const spaced = (...pieces: (string | false | undefined)[]) => pieces.filter(Boolean).join(" ");
const noted = (what: string, ...pieces: (string | undefined)[]) =>
  pieces.some(Boolean) ? `[${what}: ${spaced(...pieces)}]` : "";
const emojiText = (given: z.infer<typeof emoji>) => (given?.id && given.name ? `:${given.name}:` : given?.name);

function textOfPart({ type, content, label, description, placeholder, emoji, url, media, ...rest }: Part): string {
  if (content !== undefined) return content;
  if (media) return noted("picture", description, media.proxy_url ? undefined : media.url);
  if (rest.file) return noted("file", rest.name ?? rest.file.url);
  if (type === (2 satisfies D.ComponentType.Button)) return noted("button", emojiText(emoji), label, url);
  if (!label) return noted("menu", placeholder);
  return spaced("-", emojiText(emoji), label, description && `(${description})`, url, rest.default && "[selected]");
}

export const textOfComponents = (components: unknown): string => joinLines(partsOf(components).map(textOfPart));

/** The picture that an embed is about. A link's preview has only a thumbnail. */
const pictureOf = ({ type, image, thumbnail }: Embed) =>
  image ?? (type === "image" || type === "gifv" ? thumbnail : undefined);

export function textOfEmbed(shown: Embed): string {
  const { provider, author, title, url, description, fields, footer, timestamp, components } = shown;
  const picture = pictureOf(shown);
  return joinLines([
    provider?.name,
    author?.url,
    title,
    url,
    description,
    ...fields.map(({ name, value }) => `${name}: ${value}`),
    textOfComponents(components),
    ...(["image", "thumbnail", "video", "audio"] as const).map((kind) => {
      const { description, url } = shown[kind] ?? {};
      // A picture that Discord has a copy of comes as a file.
      return noted(kind, description, shown[kind] === picture && picture?.proxy_url ? undefined : url);
    }),
    footer?.text,
    timestamp,
  ]);
}

/** The pictures and files that embeds and components show. Discord may leave them out of `attachments`. */
export function mediaOf(embeds: Embed[], components: unknown): (Media & { name?: string | undefined })[] {
  const inParts = [components, ...embeds.map((each) => each.components)].flatMap((each) => partsOf(each));
  return [
    ...embeds.flatMap((each) => pictureOf(each) ?? []),
    ...inParts.flatMap(({ media, file, name }) => media ?? (file ? { ...file, name } : [])),
  ];
}

export function textOfPoll({
  question,
  answers,
  allow_multiselect: isMultiple,
  expiry,
  results,
}: z.infer<typeof poll>) {
  const votesFor = (id: number | undefined) => results?.answer_counts.find((each) => each.id === id)?.count ?? 0;
  const state = results?.is_finalized ? "closed" : expiry && `open until ${expiry}`;
  return joinLines([
    `[${["poll", isMultiple && "several answers allowed", state].filter(Boolean).join(", ")}] ${question.text ?? ""}`,
    // Without results the votes are unknown, not zero.
    ...answers.map(({ answer_id: id, poll_media: { emoji, text } }) =>
      spaced("-", emojiText(emoji), text, results && `(votes: ${votesFor(id)})`),
    ),
  ]);
}

export const textOfReactions = (all: z.infer<typeof reactions>): string =>
  noted("reactions", all.map(({ emoji, count }) => spaced(emojiText(emoji), String(count))).join(", "));
