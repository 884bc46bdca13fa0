import { ON_EVERY_TURN } from "./claim.ts";

/**
 * Stores a message and claims its lane if that is idle. Each statement of a volatile function takes a new
 * snapshot, so all that follows the row lock sees what the previous holder committed.
 */
export const accept = `
create function accept(input jsonb) returns jsonb
language plpgsql ${ON_EVERY_TURN} as $$
declare
  message jsonb := input->'message';
  is_addressed boolean := not input @> '{"onlyIfFollowed": true}';
  hides boolean := input @> '{"hides": true}';
  follows boolean := input @> '{"follows": true}';
  exhausted jsonb;
  stops jsonb;
  place_in_thread numeric := message->>'position';
  conversation threadline.conversations;
  lane threadline.lanes;
  opens boolean := false;
  starts_following boolean;
  own_key text;
begin
  if message ? 'echo' then
    if not reaches_channel(message->'echo') then return '{"outcome": "ignored"}'; end if;
    perform put_entry(message->'echo');
    message := message - 'echo';
  end if;
  if input @> '{"amends": true}' then
    perform amend(input);
    if hides then
      update threadline.messages set hidden = true where not hidden and key in (
        input->>'key', (input->>'key') || '/mention', (input->>'conversationId') || '/context/' || (message->>'id'));
    end if;
    if input @> '{"asksAnew": true}' then own_key := mention_key(input); end if;
    if own_key is null then return '{"outcome": "ignored"}'; end if;
    input := input || jsonb_build_object('key', own_key);
  end if;

  select * into conversation from threadline.conversations where id = input->>'conversationId';
  if found then
    if not is_addressed and (not conversation.subscribed or place_in_thread < conversation.followed_from) then
      return '{"outcome": "ignored"}';
    end if;
  else
    if not (is_addressed or message @> '{"underBot": true}') then return '{"outcome": "ignored"}'; end if;
    insert into threadline.conversations
      (id, lane_id, bot, adapter, workspace_id, channel_id, audience, is_dm, subscribed, followed_from, resource_id, memory_thread_id)
    values (
      input->>'conversationId', input->>'laneId', input->>'bot', input->>'adapter', message->>'workspaceId',
      message->>'channelId', input->>'audience', (message->>'isDM')::boolean, follows,
      case when is_addressed and follows then place_in_thread end,
      input->>'resourceId',
      case when input ? 'resourceId' then gen_random_uuid()::text end)
    on conflict (id) do nothing returning * into conversation;
    opens := found;
    if not opens then
      select * into conversation from threadline.conversations where id = input->>'conversationId';
    end if;
    insert into threadline.lanes (id, bot) values (conversation.lane_id, input->>'bot') on conflict do nothing;
  end if;

  select * into lane from threadline.lanes where id = conversation.lane_id for update;

  starts_following := not conversation.subscribed or coalesce(
    input @> '{"followsFromHere": true}' and place_in_thread < conversation.followed_from, false);

  -- Instances' clocks differ.
  if message ? 'isTimedHere' and lane.turn_id is not null then
    place_in_thread := greatest(place_in_thread,
      (select max(position) + 0.001 from threadline.messages where lane_id = lane.id and turn_id is null),
      (select max(position) + 0.001 from threadline.messages where conversation_id = conversation.id and turn_id = lane.turn_id));
  end if;

  insert into threadline.messages
    (key, conversation_id, lane_id, audience, position, role, author, text, details, place, alone, hidden, opens)
  values (
    input->>'key', conversation.id, lane.id, conversation.audience, place_in_thread, 'user', message->'author',
    message->>'text', message - 'author' - 'text' - 'place', message->'place',
    (input->>'alone')::boolean or hides, hides,
    follows and (opens or starts_following))
  on conflict do nothing;
  if not found then
    return jsonb_build_object('outcome', 'duplicate', 'claim', claim_again(lane, input));
  end if;

  if input ? 'rates' then exhausted := count_message(input->'rates'); end if;
  if exhausted is not null then
    update threadline.messages
    set alone = true, opens = false, details = jsonb_set(details - 'reserve', '{standing,exhausted}', exhausted)
    where key = input->>'key';
    if opens then update threadline.conversations set subscribed = false where id = conversation.id; end if;
    follows := false;
  end if;

  -- A stop that was delayed must not end the answer to a later message.
  if input @> '{"stopsTurn": true}' and place_in_thread > (
    select max(m.position) from threadline.messages m where m.conversation_id = conversation.id and m.turn_id = lane.turn_id
  ) then
    update threadline.turns set is_stopped = true where id = lane.turn_id;
    -- The owner is told by the loss of its lock, which this stamp keeps from looking like its death.
    update threadline.lanes set stamped_at = clock_timestamp() where id = lane.id and stamped_at is not null;
    stops := jsonb_build_object('laneId', lane.id, 'fence', lane.fence);
  end if;

  if follows and starts_following then
    update threadline.conversations set subscribed = true, followed_from = place_in_thread where id = conversation.id;
  end if;
  return jsonb_build_object('outcome', 'stored', 'stops', stops,
    'claim', case when lane.turn_id is null then claim_next(lane, input) end);
end $$`;
