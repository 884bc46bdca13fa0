import { Hash, MessageSquare, MessagesSquare } from "lucide-react";
import { COMMAND, MENTION, type Place } from "../../testing/playground/protocol.ts";
import { EmptyState } from "../components/empty-state.tsx";
import { prefixOf, withoutPrefix } from "./drafts.ts";

interface Example {
  text: string;
  /** What it demonstrates. Such an example needs the demo tools. */
  shows?: string;
}

const EXAMPLES: Record<Place, Example[]> = {
  channel: [
    { text: `${MENTION} What can you do?` },
    { text: `${MENTION} Look up order 1042`, shows: "Progress" },
    { text: `${MENTION} Refund order 1042`, shows: "Approval" },
    { text: `${MENTION} Ship order 1042`, shows: "Question" },
    { text: `${MENTION} Export order 1042`, shows: "File" },
    { text: `${MENTION} Engrave order 1042`, shows: "Job" },
    { text: `${COMMAND} Explain webhooks in two sentences` },
  ],
  forum: [],
  dm: [
    { text: "Help me write a status update" },
    { text: "Look up order 1042", shows: "Progress" },
    { text: "Ship order 1042", shows: "Question" },
  ],
};

const WELCOMES = {
  channel: {
    icon: Hash,
    title: "Mention the bot to start a thread",
    description: "Write in the box below, or send one of these.",
  },
  forum: {
    icon: MessagesSquare,
    title: "Open a post in the forum",
    description: "Give it a title below. Each post is a thread of its own.",
  },
  dm: {
    icon: MessageSquare,
    title: "Talk to the bot in private",
    description: "No mention is needed here. Write below, or try an example.",
  },
} as const;

interface WelcomeProps {
  place: Place;
  isDemo: boolean;
  disabled: boolean;
  onPick(example: string): void;
}

export function Welcome({ place, isDemo, disabled, onPick }: WelcomeProps) {
  const examples = EXAMPLES[place].filter(({ shows }) => isDemo || !shows);
  return (
    <EmptyState {...WELCOMES[place]}>
      <div className="examples">
        {examples.map(({ text, shows }) => (
          <button key={text} type="button" disabled={disabled} onClick={() => onPick(text)}>
            {prefixOf(text) && <mark>{prefixOf(text)}</mark>} {withoutPrefix(text)} {shows && <small>{shows}</small>}
          </button>
        ))}
      </div>
    </EmptyState>
  );
}
