import type { Joined, SignedIn } from "../web-records.ts";
import type { Input, Result } from "./calls.ts";
import { has, isTrue, object } from "./json.ts";

// Whatever changes a workspace's members locks its row first.

const answer = <Word>(word: Extract<Word, string>) => `return '"${word}"';`;

/** Someone who stops being an admin may hold any open link for one, or any that they made. */
const withdrawAdminsLinks = (workspaceKey: string, userId: string) => `
  delete from threadline.web_invites
  where workspace_key = ${workspaceKey} and way = 'invite' and (role = 'admin' or user_id = ${userId});`;

/** The name, with a number if another member has it, so that nobody passes for someone else. */
const freeName = `
create function free_name(space text, wanted text) returns text
language plpgsql stable as $$
declare
  free text := wanted;
  nth int := 1;
begin
  while exists (
    select from threadline.web_members where workspace_key = space
      and lower(replace(normalize(name, nfkc), ' ', '')) = lower(replace(normalize(free, nfkc), ' ', ''))
  ) loop
    nth := nth + 1;
    free := wanted || ' (' || nth || ')';
  end loop;
  return free;
end $$`;

/**
 * Follows a link. An invite spends one use on someone who is new or becomes an admin by it, and someone who is signed
 * in stays the same person. Any other link signs in as its member.
 */
const joinWorkspace = (input: Input<"join_workspace">) => `
create function join_workspace(input jsonb) returns jsonb
language plpgsql set search_path from current as $$
declare
  link threadline.web_invites;
  space threadline.web_workspaces;
  member threadline.web_members;
  known text;
  who text;
  is_kept boolean;
  ends timestamptz := now() + ${input.days}::int * interval '1 day';
begin
  select * into space from threadline.web_workspaces where scope = ${input.scope} and key = (
    select workspace_key from threadline.web_invites where hash = ${input.invite}) for update;
  select * into link from threadline.web_invites where hash = ${input.invite} and workspace_key = space.key;
  if not found or link.expires_at <= now() then ${answer<Joined>("no_link")} end if;

  -- The browser never learnt this session's token, so the session gets the new one.
  update threadline.web_sessions set hash = ${input.hash}
  where attempt = ${input.attempt} and hash is distinct from ${input.oldHash} and expires_at > now();
  if found then return ${object<Exclude<Joined, string>>({ workspaceId: "space.id", isKept: "false" })}; end if;

  select user_id into known from threadline.web_sessions
  where hash = ${input.oldHash} and scope = ${input.scope} and expires_at > now();
  who := case when link.way = 'invite' then coalesce(known, ${input.userId}) else link.user_id end;
  is_kept := coalesce(who = known, false) and exists (select from threadline.web_members where user_id = who);
  select * into member from threadline.web_members where user_id = who and workspace_key = space.key;

  if link.way <> 'invite' then
    if member.user_id is null then ${answer<Joined>("no_link")} end if;
    if link.uses_left < 0 and not is_kept then ${answer<Joined>("no_link")} end if;
    if not is_kept then update threadline.web_invites set uses_left = -1 where hash = link.hash; end if;
  elsif member.user_id is null or (link.role = 'admin' and member.role <> 'admin') then
    if link.uses_left < 1 then ${answer<Joined>("no_link")} end if;
    if member.user_id is null then
      if not ${has(input.name)} then ${answer<Joined>("no_name")} end if;
      member.name := free_name(space.key, ${input.name});
      if member.name <> ${input.name} and ${isTrue(input.refusesNamesake)} then ${answer<Joined>("name_taken")} end if;
      -- The other devices of someone who was removed do not come back with them.
      if not is_kept then delete from threadline.web_sessions where user_id = who; end if;
    end if;
    update threadline.web_invites set uses_left = case when role = 'admin' then 0 else uses_left - 1 end where hash = link.hash;
    insert into threadline.web_members (workspace_key, user_id, name, role) values (space.key, who, member.name, link.role)
    on conflict (user_id, workspace_key) do update set role = excluded.role;
  end if;

  if ${has(input.providerHours)} then
    update threadline.web_accounts set vouched_until = now() + ${input.providerHours}::int * interval '1 hour'
    where user_id = who and link.way = 'operator' and not is_kept;
    ends := coalesce((select max(vouched_until) from threadline.web_accounts where user_id = who), ends);
  end if;
  if is_kept then
    update threadline.web_sessions set expires_at = ends where hash = ${input.oldHash};
  else
    insert into threadline.web_sessions (hash, scope, user_id, expires_at, device, way, attempt)
    values (${input.hash}, ${input.scope}, who, ends, ${input.device}, link.way, ${input.attempt});
  end if;
  return ${object<Exclude<Joined, string>>({ workspaceId: "space.id", isKept: "is_kept" })};
end $$`;

/** Begins a session for someone whom the provider vouches for. With `oldHash`, the account becomes that member's. */
const signIn = (input: Input<"sign_in">) => `
create function sign_in(input jsonb) returns jsonb
language plpgsql set search_path from current as $$
declare
  space text := ${input.scope} || '/' || ${input.workspaceId};
  ends timestamptz := now() + ${input.hours}::int * interval '1 hour';
  account threadline.web_accounts;
  known text;
  who text;
begin
  insert into threadline.web_workspaces (key, scope, id, name)
  values (space, ${input.scope}, ${input.workspaceId}, ${input.workspaceId}) on conflict do nothing;
  perform from threadline.web_workspaces where key = space for update;
  select * into account from threadline.web_accounts where subject = ${input.subject} and workspace_key = space;
  select s.user_id into known from threadline.web_sessions s join threadline.web_members m using (user_id)
  where s.hash = ${input.oldHash} and s.scope = ${input.scope} and s.expires_at > now()
    and (m.workspace_key = space or account.user_id is null and not exists (
      select from threadline.web_accounts where user_id = s.user_id and workspace_key = space));
  if known <> account.user_id and exists (
    select from threadline.web_members where user_id = account.user_id and workspace_key = space
  ) then ${answer<SignedIn>("taken")} end if;
  who := coalesce(known, account.user_id, ${input.userId});

  if who is distinct from account.user_id then
    delete from threadline.web_accounts where user_id = who and workspace_key = space;
    update threadline.web_sessions set expires_at = least(expires_at, ends) where user_id = who;
    insert into threadline.web_members (workspace_key, user_id, name, role)
    values (space, who, free_name(space, ${input.name}), ${input.role}) on conflict do nothing;
  end if;
  insert into threadline.web_accounts (workspace_key, subject, user_id, email, role, vouched_until)
  values (space, ${input.subject}, who, ${input.email}, ${input.role}, ends)
  on conflict (subject, workspace_key) do update
    set user_id = who, email = excluded.email, role = excluded.role, vouched_until = ends;
  update threadline.web_members set role = ${input.role}
  where user_id = who and workspace_key = space
    and ${input.role} <> case when who = account.user_id then account.role else 'member' end;
  if found and ${input.role} = 'member' then ${withdrawAdminsLinks("space", "who")} end if;
  insert into threadline.web_sessions (hash, scope, user_id, expires_at, device, way)
  values (${input.hash}, ${input.scope}, who, ends, ${input.device}, 'provider');
  if exists (select from threadline.web_members where user_id = who and workspace_key = space) then
    ${answer<SignedIn>("signed_in")}
  end if;
  ${answer<SignedIn>("removed")}
end $$`;

const setRole = (input: Input<"set_role">) => `
create function set_role(input jsonb) returns jsonb
language plpgsql as $$
declare
  was text;
begin
  perform from threadline.web_workspaces where key = ${input.workspaceKey} for update;
  select role into was from threadline.web_members where workspace_key = ${input.workspaceKey} and user_id = ${input.userId};
  if not found then ${answer<Result<"set_role">>("no_member")} end if;
  if was = 'admin' and ${input.role} <> 'admin' then
    perform from threadline.web_members
    where workspace_key = ${input.workspaceKey} and role = 'admin' and user_id <> ${input.userId};
    if not found then ${answer<Result<"set_role">>("last_admin")} end if;
    ${withdrawAdminsLinks(`${input.workspaceKey}`, `${input.userId}`)}
  end if;
  update threadline.web_members set role = ${input.role} where workspace_key = ${input.workspaceKey} and user_id = ${input.userId};
  ${answer<Result<"set_role">>("changed")}
end $$`;

export const WEB_PEOPLE_FUNCTIONS = [freeName, joinWorkspace, signIn, setRole];
