import { CommandError } from "../failure.ts";
import { segment } from "./client.ts";

export const PERSON_ARG = {
  person: { type: "positional", required: true, description: "adapter:userId, such as slack:U0123ABCD" },
} as const;

export const CHECK_THE_ID =
  "If that is unexpected, compare the id with the one that `threadline why` shows. Letter case counts.";

export function personPath(person: string): string {
  if (/^[^:\s]+:\S+$/.test(person.trim())) return `/people/${segment(person)}`;
  throw new CommandError("Name the person as adapter:userId, such as slack:U0123ABCD.", "usage");
}
