import type { Arrival, Fenced } from "../records.ts";
import { type Input, messageRow, type Result } from "./calls.ts";
import { ON_EVERY_TURN } from "./claim.ts";
import { fields, has, isTrue, json, literal, object, pathTo, without } from "./json.ts";

const message = fields<Arrival["message"]>("message");
const { details } = messageRow();
const IGNORED = literal<Result<"accept">>({ outcome: "ignored" });

/**
 * Stores a message and claims its lane if that is idle. Each statement of a volatile function takes a new
 * snapshot, so all that follows the row lock sees what the previous holder committed.
 */
export const accept = (input: Input<"accept">) => `
create function accept(input jsonb) returns jsonb
language plpgsql ${ON_EVERY_TURN} as $$
declare
  message jsonb := ${json(input.message)};
  is_addressed boolean := not ${isTrue(input.onlyIfFollowed)};
  hides boolean := ${isTrue(input.hides)};
  follows boolean := ${isTrue(input.follows)};
  exhausted jsonb;
  stops jsonb;
  place_in_thread numeric := ${message.position};
  conversation threadline.conversations;
  lane threadline.lanes;
  opens boolean := false;
  starts_following boolean;
  own_key text;
begin
  if ${has(message.echo)} then
    if not reaches_channel(${json(message.echo)}) then return ${IGNORED}; end if;
    perform put_entry(${json(message.echo)});
    message := ${without(message.echo)};
  end if;
  if ${isTrue(input.amends)} then
    perform amend(input);
    if hides then
      update threadline.messages set hidden = true where not hidden and key in (
        ${input.key}, ${input.key} || '/mention', ${input.conversationId} || '/context/' || ${message.id});
    end if;
    if ${isTrue(input.asksAnew)} then own_key := mention_key(input); end if;
    if own_key is null then return ${IGNORED}; end if;
    input := input || ${object<Pick<Arrival, "key">>({ key: "own_key" })};
  end if;

  select * into conversation from threadline.conversations where id = ${input.conversationId};
  if found then
    if not is_addressed and (not conversation.subscribed or place_in_thread < conversation.followed_from) then
      return ${IGNORED};
    end if;
  else
    if not (is_addressed or ${isTrue(message.underBot)}) then return ${IGNORED}; end if;
    insert into threadline.conversations
      (id, lane_id, bot, adapter, workspace_id, channel_id, audience, is_dm, subscribed, followed_from, resource_id, memory_thread_id)
    values (
      ${input.conversationId}, ${input.laneId}, ${input.bot}, ${input.adapter}, ${message.workspaceId},
      ${message.channelId}, ${input.audience}, ${message.isDM}::boolean or ${isTrue(message.place.isPrivate)}, follows,
      case when is_addressed and follows then place_in_thread end,
      ${input.resourceId},
      case when ${has(input.resourceId)} then gen_random_uuid()::text end)
    on conflict (id) do nothing returning * into conversation;
    opens := found;
    if not opens then
      select * into conversation from threadline.conversations where id = ${input.conversationId};
    end if;
    insert into threadline.lanes (id, bot) values (conversation.lane_id, ${input.bot}) on conflict do nothing;
  end if;

  select * into lane from threadline.lanes where id = conversation.lane_id for update;

  starts_following := not conversation.subscribed or coalesce(
    ${isTrue(input.followsFromHere)} and place_in_thread < conversation.followed_from, false);

  -- Instances' clocks differ. A stop that was held up must still not cancel what was written after it.
  if ${has(message.isTimedHere)} and lane.turn_id is not null then
    place_in_thread := greatest(place_in_thread,
      (select max(position) + 0.001 from threadline.messages where lane_id = lane.id and turn_id is null
        and (not ${isTrue(input.stopsTurn)} or ${details.sentAt}::float8 <= ${message.sentAt}::float8)),
      (select max(position) + 0.001 from threadline.messages where conversation_id = conversation.id and turn_id = lane.turn_id));
  end if;

  insert into threadline.messages
    (key, conversation_id, lane_id, audience, position, role, author, text, details, place, alone, hidden, opens)
  values (
    ${input.key}, conversation.id, lane.id, conversation.audience, place_in_thread, 'user', ${json(message.author)},
    ${message.text}, ${without(message.author, message.text, message.place)}, ${json(message.place)},
    ${input.alone}::boolean or hides, hides,
    follows and (opens or starts_following))
  on conflict do nothing;
  if not found then
    return ${object<Result<"accept">>({ outcome: "'duplicate'", claim: "claim_again(lane, input)" })};
  end if;

  if ${has(input.rates)} then exhausted := count_message(${json(input.rates)}); end if;
  if exhausted is not null then
    update threadline.messages
    set alone = true, opens = false, details = jsonb_set(${without(details.reserve)}, ${pathTo(details.standing.exhausted)}, exhausted)
    where key = ${input.key};
    if opens then update threadline.conversations set subscribed = false where id = conversation.id; end if;
    follows := false;
  end if;

  -- A stop that was delayed must not end the answer to a later message.
  if ${isTrue(input.stopsTurn)} and place_in_thread > (
    select max(m.position) from threadline.messages m where m.conversation_id = conversation.id and m.turn_id = lane.turn_id
  ) then
    update threadline.turns set is_stopped = true where id = lane.turn_id;
    -- The owner is told by the loss of its lock, which this stamp keeps from looking like its death.
    update threadline.lanes set stamped_at = clock_timestamp() where id = lane.id and stamped_at is not null;
    stops := ${object<Fenced>({ laneId: "lane.id", fence: "lane.fence" })};
  end if;

  if follows and starts_following then
    update threadline.conversations set subscribed = true, followed_from = place_in_thread where id = conversation.id;
  end if;
  return ${object<Result<"accept">>({
    outcome: "'stored'",
    stops: "stops",
    claim: "case when lane.turn_id is null then claim_next(lane, input) end",
  })};
end $$`;
