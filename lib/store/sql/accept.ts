import type { Arrival, Claim, Fenced, StoredMessage } from "../records.ts";
import { editKey } from "./amend.ts";
import { type Input, messageRow, type Result } from "./calls.ts";
import { ON_EVERY_TURN } from "./claim.ts";
import { lockKey, repliesKey } from "./early-events.ts";
import { fields, has, isTrue, json, key, literal, object, pathTo, without } from "./json.ts";

const message = fields<Arrival["message"]>("message");
const [overtaker, early] = [fields<Arrival["message"]>("overtaker"), fields<Arrival["message"]>("e.message")];
const result = fields<Result<"accept">>("result");
const { details } = messageRow();
const ONLY_CATCHES_UP = literal<StoredMessage>({
  ...{ onlyCatchesUp: true, isCancelled: true, maybeOvertaken: true },
  ...{ text: "", attachments: [], quotes: [] },
});
const MAYBE_OVERTAKEN = literal<Arrival["message"]>({ maybeOvertaken: true });
const claimed = fields<Claim>("claim");
const FENCED = object<Fenced>({ laneId: "lane.id", fence: "lane.fence" });
const IGNORED = literal<Result<"accept">>({ outcome: "ignored" });

/**
 * Stores a message and claims its lane if that is idle. Each statement of a volatile function takes a new
 * snapshot, so all that follows the row lock sees what the previous holder committed.
 */
const accept = (input: Input<"accept">) => `
create function accept(input jsonb) returns jsonb
language plpgsql ${ON_EVERY_TURN} as $$
declare
  message jsonb := ${json(input.message)};
  is_addressed boolean := not ${isTrue(input.onlyIfFollowed)};
  hides boolean := ${isTrue(input.hides)};
  follows boolean := ${isTrue(input.follows)};
  exhausted jsonb;
  stops jsonb;
  claim jsonb;
  place_in_thread numeric := ${message.position};
  conversation threadline.conversations;
  lane threadline.lanes;
  opens boolean := false;
  starts_following boolean;
  overtaker jsonb;
  has_sign boolean := false;
begin
  if ${has(message.echo)} then
    if not reaches_channel(${json(message.echo)}) then return ${IGNORED}; end if;
    perform put_entry(${json(message.echo)});
    message := ${without(message.echo)};
  end if;
  ${lockKey(input.key)}
  if ${isTrue(input.amends)} then
    return accept_change(jsonb_set(input, ${pathTo(input.message)}, message), ${has(input.message.echo)});
  end if;
  select e.message into overtaker from threadline.early_events e where key = ${input.key};
  -- As it now reads, it is not for the bot.
  if not ${has(overtaker.id)} and ${json(overtaker.sentAt)} >= ${json(message.sentAt)} and not ${isTrue(input.isCurrent)} then
    return ${IGNORED};
  end if;

  if not exists (select from threadline.conversations where id = ${input.conversationId}) then
    ${lockKey(repliesKey(input.conversationId))}
  end if;
  select * into conversation from threadline.conversations where id = ${input.conversationId};
  if found then
    if not is_addressed and (not conversation.subscribed or place_in_thread < conversation.followed_from) then
      return ${IGNORED};
    end if;
  else
    if not (is_addressed or ${isTrue(message.underBot)}) then
      insert into threadline.early_events (key) values (${repliesKey(input.conversationId)}) on conflict do nothing;
      return ${IGNORED};
    end if;
    delete from threadline.early_events where key = ${repliesKey(input.conversationId)};
    if found then message := message || ${MAYBE_OVERTAKEN}; end if;
    insert into threadline.conversations
      (id, lane_id, bot, adapter, workspace_id, channel_id, parent_id, audience, is_dm, subscribed, followed_from, resource_id, memory_thread_id)
    values (
      ${input.conversationId}, ${input.laneId}, ${input.bot}, ${input.adapter}, ${message.workspaceId},
      ${message.channelId}, ${input.parentId}, ${input.audience}, ${message.isDM}::boolean or ${isTrue(message.place.isPrivate)}, follows,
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

  if conversation.parent_id is null and conversation.channel_id = ${message.channelId} and ${has(input.parentId)} then
    update threadline.conversations set parent_id = ${input.parentId} where id = conversation.id returning * into conversation;
  end if;
  if ${has(message.standing)} then
    message := jsonb_set(message, ${pathTo(message.standing)}, paid_by_parent(${json(message.standing)}, conversation, ${message.channelId}));
  end if;

  starts_following := not conversation.subscribed or coalesce(
    ${isTrue(input.followsFromHere)} and place_in_thread < conversation.followed_from, false);
  -- A later mention came first, and so may the replies between the two.
  if starts_following and conversation.subscribed then message := message || ${MAYBE_OVERTAKEN}; end if;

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
    -- Its edit came first and passed for one that adds the mention, so the replies between the two were not fetched.
    if ${message.kind} = 'mention' and not ${has(message.isEdit)} and exists (
      select from threadline.messages m where key = ${input.key} and (m.opens or starts_following) and ${has(details.isEdit)}
    ) then
      return accept(${without(input.rates)} || ${object<Pick<Arrival, "key" | "hides" | "message">>({
        key: `${input.key} || '/original'`,
        hides: "true",
        message: `${without(message.bareText, message.reserve, message.control)} || ${ONLY_CATCHES_UP}`,
      })});
    end if;
    return ${object<Result<"accept">>({ outcome: "'duplicate'", claim: "claim_again(lane, input)" })};
  end if;

  if overtaker is not null or ${json(message.quotes)} <> '[]' then
    perform apply_early_changes(conversation.id, array[${input.key}]);
    delete from threadline.early_events e where key = ${input.key} and ${has(early.text)};
  end if;

  if ${has(input.rates)} then
    exhausted := count_message(set_accounts(${json(input.rates)}, conversation.id, ${json(message.standing)}, true));
  end if;
  if exhausted is not null then
    update threadline.messages
    set alone = true, opens = false, details = jsonb_set(${without(details.reserve)}, ${pathTo(details.standing.exhausted)}, exhausted)
    where key = ${input.key};
    if opens then update threadline.conversations set subscribed = false where id = conversation.id; end if;
    follows := false;
  end if;

  if follows and starts_following then
    update threadline.conversations set subscribed = true, followed_from = place_in_thread where id = conversation.id;
  end if;
  if lane.turn_id is null then claim := claim_next(lane, input); end if;

  if ${isTrue(input.stopsTurn)} and overtaker is null then
    select * into lane from threadline.lanes where id = lane.id;
    -- A stop that was delayed must not end the answer to a later message.
    update threadline.turns t set is_stopped = true where t.id = any (lane.passed_turns || lane.turn_id) and place_in_thread > (
      select max(m.position) from threadline.messages m where m.conversation_id = conversation.id and m.turn_id = t.id);
    if exists (select from threadline.turns where id = lane.turn_id and is_stopped) then
      perform stop_turn(lane);
      stops := ${FENCED};
      claim := jsonb_set(claim, ${pathTo(claimed.turn.isStopped)}, 'true');
    end if;
  end if;

  if lane.turn_id is not null and lane.stamped_at is null
    and exists (select from threadline.turns where id = lane.turn_id and resume_at is not null)
    and (stops is not null or passing_click(lane.id, lane.passed_turns || lane.turn_id) is not null) then
    if ${isTrue(input.mustWait)} then
      update threadline.lanes set wake_at = least(wake_at, clock_timestamp()) where id = lane.id;
    else
      claim := take_over(input || ${FENCED});
    end if;
  end if;
  -- A reply without a mention gets none where it may be talk among people.
  if claim is null and exhausted is null and ${isTrue(input.wantsSign)} and (is_addressed or (not conversation.muted
    and not conversation.is_handed_off and conversation.silences = 0
    and not conversation.is_crowded and coalesce(conversation.speaker, lane.user_id) = ${message.author.userId})) then
    update threadline.messages set details = details || ${literal<StoredMessage>({ hasSign: true })} where key = ${input.key};
    has_sign := true;
  end if;
  return ${object<Result<"accept">>({
    outcome: "'stored'",
    hasSign: "has_sign",
    stops: "stops",
    claim: "claim",
  })};
end $$`;

/** With the lane's row locked. */
const stopTurn = `
create function stop_turn(lane threadline.lanes) returns void
language plpgsql as $$
begin
  update threadline.turns set is_stopped = true where id = lane.turn_id;
  -- The owner is told by the loss of its lock, which this stamp keeps from looking like its death.
  update threadline.lanes set stamped_at = clock_timestamp() where id = lane.id and stamped_at is not null;
  update threadline.lanes set wake_at = least(wake_at, clock_timestamp())
  where id = lane.id and exists (select from threadline.turns where id = lane.turn_id and resume_at is not null);
end $$`;

/** An edit or a deletion. It may stop turns and withdraw requests in several lanes, and an edit may become a question. */
const acceptChange = (input: Input<"accept">) => `
create function accept_change(input jsonb, has_entries boolean) returns jsonb
language plpgsql set search_path from current as $$
declare
  lane_ids text[];
  result jsonb := ${IGNORED};
  own_key text;
begin
  if has_entries then perform strike_replies(input); end if;
  -- What was read from the platform does not say which edit it has.
  if ${isTrue(input.message.isDeleted)} or not exists (
    select from threadline.early_events e where key = ${input.key} and ${json(early.sentAt)} > ${json(input.message.sentAt)}
  ) then lane_ids := amend(input); end if;
  perform note_change(input);
  if ${isTrue(input.hides)} then
    -- One that waits is judged again, and so still holds back the calls that it may correct.
    update threadline.messages set alone = true,
      details = details || jsonb_build_object(${key(details.standing)}, ${json(input.message.standing)})
    where key = ${input.key} and turn_id is null and not hidden and ${isTrue(input.message.standing.isUnchecked)}
      and not ${has(details.standing.exhausted)};
    update threadline.messages m set hidden = true where not hidden and key in (
      ${input.key}, ${input.key} || '/mention', ${input.conversationId} || '/context/' || ${input.message.id})
      -- A turn that is at work on its author's rights would otherwise drop it for a look-up that failed.
      and not (${isTrue(input.message.standing.isUnchecked)} and m.role = 'user'
        and exists (select from threadline.turns t where t.id = m.turn_id and t.status = 'running'));
  end if;
  if has_entries then
    input := replace_answers(input);
    if ${has(input.message.tookEffect)} then own_key := ${editKey(input.key)} || ${input.message.asksAgain}; end if;
  elsif ${isTrue(input.asksAnew)} then own_key := mention_key(input);
  end if;
  if own_key is not null then
    result := accept(${without(input.amends)} || ${object<Pick<Arrival, "key">>({ key: "own_key" })});
  end if;
  return result || jsonb_build_object(${key(result.others)}, array(
    select ${object<NonNullable<Result<"accept">["others"]>[number]>({
      claim: "case when l.turn_id is null then claim_next(l, input) else claim_again(l, input) end",
      stops: `(select ${object<Fenced>({ laneId: "l.id", fence: "l.fence" })} from threadline.turns where id = l.turn_id and is_stopped)`,
    })}
    from threadline.lanes l where l.id = any (lane_ids) and l.id is distinct from ${result.claim.laneId}
      and (l.turn_id is not null or l.wake_at <= clock_timestamp())));
end $$`;

export const ACCEPT_FUNCTIONS = [stopTurn, acceptChange, accept];
