import type { FakePlatform, ObservedMessage, Sent } from "../platform/types.ts";
import { feedbackButtonsOf } from "../slack/content.ts";
import type { FakeSlack } from "../slack/index.ts";
import type { MessageView, Person, Verdict } from "./protocol.ts";

const THUMBS = { good: "👍", bad: "👎" };

const isSlack = (platform: FakePlatform): platform is FakeSlack => platform.name === "slack";

/** How the playground's people rate answers: by Slack's buttons and its form, or by a reaction on Discord. */
export class Ratings {
  readonly #platform: FakePlatform;
  readonly #idOf: (person: Person) => string;
  readonly #given = new Map<string, NonNullable<MessageView["ratings"]>>();
  /** The message that each person rated last, under which their form is shown. */
  readonly #latest = new Map<Person, string>();

  constructor(platform: FakePlatform, idOf: (person: Person) => string) {
    this.#platform = platform;
    this.#idOf = idOf;
  }

  /** On Discord, the thumb that is there already is taken away. */
  rate(message: ObservedMessage, verdict: Verdict, person: Person): Sent[] {
    const platform = this.#platform;
    const user = this.#idOf(person);
    const given = this.#given.get(message.id);
    const before = given?.[person];
    const isKept = isSlack(platform) || before !== verdict;
    this.#given.set(message.id, { ...given, [person]: isKept ? verdict : undefined });
    this.#latest.set(person, message.id);
    if (isSlack(platform)) return [platform.rate(message, verdict, { user })];
    return [
      ...(before ? [platform.react(message, THUMBS[before], { user, remove: true })] : []),
      ...(isKept ? [platform.react(message, THUMBS[verdict], { user })] : []),
    ];
  }

  comment(text: string, person: Person): Sent | undefined {
    const [platform, user] = [this.#platform, this.#idOf(person)];
    return isSlack(platform) && platform.openForm(user) ? platform.submitForm(text, user) : undefined;
  }

  viewOf(message: ObservedMessage): Pick<MessageView, "isRateable" | "ratings" | "forms"> {
    const platform = this.#platform;
    const ratings = this.#given.get(message.id);
    if (!isSlack(platform))
      return message.fromBot && !message.ephemeral && message.raw.content ? { isRateable: true, ratings } : {};
    if (!feedbackButtonsOf(message.raw.blocks)) return {};
    const asked = [...this.#latest].filter(([person, id]) => id === message.id && ratings?.[person] === "bad");
    const forms = Object.fromEntries(asked.map(([person]) => [person, platform.openForm(this.#idOf(person))]));
    return { isRateable: true, ratings, forms };
  }
}
