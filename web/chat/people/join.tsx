import { Unlink } from "lucide-react";
import { useState } from "react";
import useSWRImmutable from "swr/immutable";
import { Button } from "../../components/button.tsx";
import { EmptyState } from "../../components/empty-state.tsx";
import { Field } from "../../components/field.tsx";
import { Loading } from "../../components/loading.tsx";
import { Logo } from "../../components/logo.tsx";
import { Notice } from "../../components/notice.tsx";
import { recall, remember } from "../../components/preference.ts";
import type { Link, Session } from "../../protocol.ts";
import { ApiError, newId, request } from "../api.ts";
import { Form } from "../form.tsx";
import { addressOf, leaveHash } from "../place.ts";
import { Screen } from "../screen.tsx";
import { ProviderButton, useProvider } from "./provider.tsx";

interface JoinProps {
  invite: string;
  /** Whoever is signed in here already. */
  known: Session | undefined;
  reload(): Promise<unknown>;
}

/** It outlasts a reload, so that a join whose response was lost is the same join when it is tried again. */
function attemptId(): string {
  const id = recall("joining") || newId() + newId();
  remember("joining", id);
  return id;
}

function wordsFor({ workspace, user }: Link, known: Session | undefined) {
  if (user) {
    const replaces = known && known.user.id !== user.id ? ` It signs ${known.user.name} out.` : "";
    const text = `This browser stays signed in to ${workspace.name}.${replaces} Go on only if that is you.`;
    return { title: `Sign in as ${user.name}`, text, action: "Sign in" };
  }
  const role = known?.workspaces.find(({ id }) => id === workspace.id)?.role;
  const as = workspace.role === "admin" ? "an admin" : "a member";
  if (!role) {
    const text = `Join ${workspace.name} as ${as}, to talk with its bot and its people. This browser stays signed in.`;
    return { title: "You are invited", text, action: "Join", needsName: true };
  }
  return role === "member" && workspace.role === "admin"
    ? { title: "You are invited", text: `This link makes you ${as} of ${workspace.name}.`, action: "Become an admin" }
    : { title: `You are in ${workspace.name} already`, text: "The link stays good for someone else.", action: "Open" };
}

export function Join({ invite, known, reload }: JoinProps) {
  const provider = useProvider();
  const [takenName, setTakenName] = useState<string>();
  const check = () => request<Link>("POST", "/api/web/link", { invite, clientId: attemptId() });
  const {
    data: link,
    error,
    mutate,
  } = useSWRImmutable<Link, ApiError>(["link", invite], check, { shouldRetryOnError: false });

  async function join(field: (name: string) => string) {
    const name = field("name") || undefined;
    const body = { invite, clientId: attemptId(), name, ifNameTaken: name === takenName ? "number" : "refuse" };
    try {
      const [joined] = (await request<Session>("POST", "/api/web/join", body)).workspaces;
      remember("joining", "");
      // A new page where someone else was signed in, so that nothing of theirs stays in memory.
      if (known && link?.user && joined) return location.replace(addressOf(joined.id));
      await reload();
      leaveHash(joined && addressOf(joined.id));
    } catch (problem) {
      if (!(problem instanceof ApiError && problem.status === 409)) throw problem;
      setTakenName(name);
    }
  }

  if (!link) {
    return (
      <Screen>
        {error ? (
          <EmptyState icon={Unlink} title="This link does not work" description={error.message}>
            {error.status === 404 ? (
              <Button onClick={() => leaveHash()}>Go to the chat</Button>
            ) : (
              <Button onClick={() => mutate()}>Try again</Button>
            )}
          </EmptyState>
        ) : (
          <Loading />
        )}
      </Screen>
    );
  }
  const { title, text, action, needsName } = wordsFor(link, known);
  return (
    <Screen>
      <div className="join stack">
        <Logo />
        <div>
          <h1>{title}</h1>
          <p className="muted">{text}</p>
        </div>
        {provider && needsName && !known && <ProviderButton invite={invite}>Join with {provider}</ProviderButton>}
        <Form
          action={takenName ? "Join as someone else" : action}
          onSubmit={join}
          onCancel={known && (() => leaveHash())}
        >
          {needsName && (
            <Field
              label="Your name"
              name="name"
              autoComplete="name"
              required
              maxLength={80}
              defaultValue={known?.user.name}
              autoFocus
              onChange={() => setTakenName(undefined)}
            />
          )}
          {takenName && (
            <Notice tone="error">
              {takenName} is here already. If that is you, joining again would leave your chats behind: open “Your
              devices” where you are signed in, or ask whoever runs the bot to let you back in.
            </Notice>
          )}
        </Form>
      </div>
    </Screen>
  );
}
