import * as z from "zod";
import type { Attachment } from "../../lib/contract/attachment.ts";
import { loose } from "../../lib/support/fields.ts";
import { FLAG } from "./protocol.ts";
import { type Embed, type Media, media, mediaOf, words } from "./rich.ts";

const MAX_PREVIEW_PIXELS = 2000;

export const discordFile = media.extend({
  id: words,
  filename: z.string(),
  /** The name as it was typed, without its extension, where Discord has had to change it. */
  title: words,
  description: words,
  size: loose(z.number()),
});
type DiscordFile = z.infer<typeof discordFile>;

/** Discord's media proxy converts and scales a picture by its query. It keeps the proportions only if both sides do. */
function previewUrlOf({ proxy_url: proxied = "", width = 0, height = 0 }: Media): string | undefined {
  const url = URL.parse(proxied);
  if (!url) return undefined;
  url.searchParams.set("format", "webp");
  const scale = MAX_PREVIEW_PIXELS / Math.max(width, height);
  if (scale < 1)
    for (const [side, pixels] of Object.entries({ width, height }))
      url.searchParams.set(side, String(Math.max(1, Math.round(pixels * scale))));
  return url.href;
}

export function toAttachment(file: DiscordFile): Attachment {
  const { id, filename, title, content_type: mimeType, size, url } = file;
  const extension = /\.\w{1,10}$/.exec(filename)?.[0] ?? "";
  const isPicture = mimeType?.startsWith("image/") || /^\.hei[cf]$/i.test(extension);
  const name = !title ? filename : title.endsWith(extension) ? title : title + extension;
  return { id, name, mimeType, size, url, previewUrl: isPicture ? previewUrlOf(file) : undefined };
}

const pathOf = (url = "") => URL.parse(url)?.pathname;

/** A picture from elsewhere is read through Discord's proxy, and a file from Discord's own host. */
function fromMedia(shown: Media & { name?: string | undefined }): Attachment[] {
  const { name, content_type: mimeType, proxy_url: proxied } = shown;
  const url = name ? shown.url : proxied;
  const path = pathOf(url);
  if (!path) return [];
  const previewUrl = name ? undefined : previewUrlOf(shown);
  return [{ id: path, name: name ?? (path.split("/").at(-1) || "picture"), mimeType, url, previewUrl }];
}

interface Holder {
  attachments: DiscordFile[];
  embeds: Embed[];
  components?: unknown;
  flags?: number | undefined;
}

/** A message's attachments, and then the files that only its embeds and components show. */
export function filesOf({ attachments, embeds, components, flags = 0 }: Holder): Attachment[] {
  const isVoice = (flags & FLAG.IsVoiceMessage) !== 0 || undefined;
  const listed = new Set(attachments.map(({ url }) => pathOf(url)));
  const shown = mediaOf(embeds, components).flatMap(fromMedia);
  return [
    ...attachments.map((file) => ({ ...toAttachment(file), isVoice })),
    ...shown.filter(({ id }) => !listed.has(id) && listed.add(id)),
  ];
}
