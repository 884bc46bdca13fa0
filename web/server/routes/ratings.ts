import type { Rating } from "../../../lib/contract/rating.ts";
import { rating } from "../../protocol.ts";
import { refusal } from "../http.ts";
import { CHANNEL, type InChannel, notFound, param, route } from "../route.ts";

const PATH = `${CHANNEL}/ratings/:reference` as const;

async function rate(call: InChannel, opinion: Pick<Rating, "isGood" | "comment">): Promise<void> {
  const { web, site, workspace, channel, caller } = call;
  const reference = param(call, "reference");
  if (!web.hasRatings) throw refusal(404, "Rating is switched off.");
  if (!(await web.channels.hasTurn(channel.key, reference))) throw notFound("reply");
  const where = { workspaceId: workspace.id, channelId: channel.id, isDM: channel.isPrivate };
  const { status, isIgnored } = await site.accept({
    rating: { ...where, author: caller.author, of: { reference }, ...opinion },
  });
  if (status !== 200) throw refusal(503, "The rating could not be saved. Try again.");
  if (isIgnored) throw refusal(409, "That is no answer, so it cannot be rated.");
}

export const ratingRoutes = [
  route({ method: "PUT", path: PATH, summary: "Rates a reply, by its reference", body: rating }, (call, { body }) =>
    rate(call, { isGood: body.verdict === "good", comment: body.comment }),
  ),
  route({ method: "DELETE", path: PATH, summary: "Takes the caller's rating back" }, (call) => rate(call, {})),
];
