import useSWRImmutable from "swr/immutable";
import type { ListedChannel } from "../../lib/operate/names.ts";
import { batched } from "../../lib/support/batched.ts";
import { request } from "../chat/api.ts";

export interface ChannelId {
  adapter: string;
  workspaceId?: string | null | undefined;
  channelId: string;
  isDM?: boolean;
}

export interface PersonId {
  adapter: string;
  workspaceId?: string | null | undefined;
  userId: string;
}

function asking<Name>(kind: "channel" | "person") {
  return batched(50, async (subjects: string[]) => {
    const query = new URLSearchParams(subjects.map((subject) => [kind, subject]));
    return (await request<Record<string, (Name | null)[]>>("GET", `/api/admin/names?${query}`))[kind] ?? [];
  });
}

const askChannel = asking<ListedChannel>("channel");
const askPerson = asking<string>("person");

/** For a thread, its channel. Null if the platform has no name for it. */
export const useChannel = (place: ChannelId | undefined) =>
  useSWRImmutable(
    !place || place.isDM ? null : ["channel", `${place.adapter}/${place.workspaceId ?? ""}/${place.channelId}`],
    ([, subject]) => askChannel(subject),
  );

export const usePersonName = ({ adapter, workspaceId, userId }: PersonId) =>
  useSWRImmutable(["person", `${adapter}/${workspaceId ?? ""}/${userId}`], ([, subject]) => askPerson(subject)).data;

/** The id stands in until the name is known. */
export function ChannelName({ of }: { of: ChannelId }) {
  const name = useChannel(of).data?.name;
  return <bdi title={of.channelId}>{of.isDM ? "DM" : name ? `#${name}` : of.channelId}</bdi>;
}

export function PersonName({ of }: { of: PersonId }) {
  return <bdi title={of.userId}>{usePersonName(of) ?? of.userId}</bdi>;
}

/** The halves of `adapter:id`. */
export function splitSubject(subject: string): [adapter: string, id: string] {
  const colon = subject.indexOf(":");
  return [subject.slice(0, colon), subject.slice(colon + 1)];
}
