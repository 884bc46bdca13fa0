import type { CardChild, CardElement } from "chat";
import type { APIAllowedMentions, RESTPostAPIChannelMessageJSONBody } from "discord-api-types/v10";
import { PlatformError } from "../../lib/contract/errors.ts";
import type { Upload } from "../../lib/contract/files.ts";
import type { Page, Ping } from "../../lib/contract/page.ts";
import { fileToSend } from "../../lib/support/bytes.ts";
import { panelPayload } from "./panel.ts";
import { FLAG } from "./protocol.ts";

export type NewMessage = RESTPostAPIChannelMessageJSONBody;
/** What a new message, an edit and a follow-up all take. */
export type Body = Pick<NewMessage, "content" | "embeds" | "components" | "flags" | "allowed_mentions">;

/** Sent with every write, because an edit falls back to Discord's defaults, which ping. */
export const NO_PINGS: APIAllowedMentions = { parse: [] };

const mentionOf = (ping: Ping) => ("user" in ping ? `<@${ping.user}>` : `<@&${ping.role}>`);
const allowing = (ping: Ping): APIAllowedMentions => ("user" in ping ? { users: [ping.user] } : { roles: [ping.role] });

const elementsOf = (children: CardChild[]): CardChild[] =>
  children.flatMap((child) => (child.type === "section" ? elementsOf(child.children) : child));

/** The package has one entry point, which loads discord.js in about 400 ms. So it serves cards alone, on first use. */
async function cardPayload(card: CardElement): Promise<Body> {
  try {
    const { cardToDiscordPayload, DiscordContentFormat } = await import("@chat-adapter/discord");
    // As an embed, it leaves out selects and images. Its other format has them, but a message can never leave that.
    const elements = elementsOf(card.children);
    const children = elements.filter(({ type }) => type === "actions");
    const options = { contentFormat: DiscordContentFormat.ComponentsV2 };
    const [box] = children.length ? cardToDiscordPayload({ type: "card", children }, options).components : [];
    const images = elements.flatMap((each) => (each.type === "image" ? { image: { url: each.url } } : []));
    const components = box && "components" in box ? box.components : [];
    return { embeds: [...cardToDiscordPayload(card).embeds, ...images], components } as Body;
  } catch (cause) {
    throw new PlatformError("The card cannot be shown on Discord", { kind: "rejected" }, { cause });
  }
}

export async function pageBody({ text, card, panel, ping }: Page): Promise<Body & { content: string }> {
  const rich = panel ? panelPayload(panel) : card && (await cardPayload(card));
  // A code block, a heading or a list has to start its line.
  const gap = /^[`#>*-]|^\d+\. /.test(text) ? "\n" : " ";
  return {
    content: [ping && mentionOf(ping), !rich && text].filter(Boolean).join(gap),
    // A preview would make Discord fetch whatever address the model wrote. The flag hides the bot's own embeds too.
    flags: rich ? 0 : FLAG.SuppressEmbeds,
    ...rich,
    allowed_mentions: { ...NO_PINGS, ...(ping && allowing(ping)) },
  };
}

export function fileBody({ name, mimeType, data }: Upload, fields: NewMessage): FormData {
  // Discord rewrites file names. The description comes back as it was sent.
  const attachments = [{ id: 0, filename: name, description: name }];
  const form = new FormData();
  form.set("payload_json", JSON.stringify({ ...fields, attachments, allowed_mentions: NO_PINGS } satisfies NewMessage));
  form.set("files[0]", fileToSend(data, name, mimeType));
  return form;
}
