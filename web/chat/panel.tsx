import { CircleAlert } from "lucide-react";
import useSWRImmutable from "swr/immutable";
import { Button } from "../components/button.tsx";
import { EmptyState } from "../components/empty-state.tsx";
import { Loading } from "../components/loading.tsx";
import type { Channel } from "../protocol.ts";
import { channelsPathOf, request } from "./api.ts";
import { ChannelPage } from "./channel/page.tsx";
import { useSession } from "./context.ts";
import { useQuery } from "./place.ts";
import { Screen } from "./screen.tsx";

const MAX_NAME_CHARS = 80;

/** The channel of one issue or app, which the server makes if nobody has opened it before. */
export function Panel() {
  const { workspaces } = useSession();
  const query = useQuery();
  const workspace = workspaces.find(({ id }) => id === (query.get("workspace") ?? id));

  async function findChannel() {
    const [issue, app] = [query.get("issue"), query.get("app")];
    if (!issue === !app) throw new Error("Its address needs either ?issue=ID or ?app=ID.");
    if (!workspace) throw new Error("You are not a member of its workspace.");
    // An issue's title is often longer than a channel's name may be.
    const name = query.get("name")?.slice(0, MAX_NAME_CHARS).toWellFormed().trim() || undefined;
    const wanted = { type: issue ? "issue" : "mini-apps", ref: issue || app, name };
    return request<Channel>("POST", channelsPathOf(workspace.id), wanted);
  }
  const { data, error, mutate } = useSWRImmutable(["panel", workspace?.id, `${query}`], findChannel, {
    shouldRetryOnError: false,
  });

  if (data && workspace) {
    return (
      <div className="app" data-panel>
        <ChannelPage key={data.id} workspace={workspace} channelId={data.id} />
      </div>
    );
  }
  return (
    <Screen>
      {error ? (
        <EmptyState icon={CircleAlert} title="The panel did not open" description={error.message}>
          <Button onClick={() => mutate()}>Try again</Button>
        </EmptyState>
      ) : (
        <Loading />
      )}
    </Screen>
  );
}
