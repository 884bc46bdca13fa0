import { navigate } from "wouter/use-browser-location";
import { BASE } from "../../components/base.ts";
import { Field } from "../../components/field.tsx";
import { Logo } from "../../components/logo.tsx";
import type { Session } from "../../protocol.ts";
import { request } from "../api.ts";
import { Form } from "../form.tsx";
import { addressOf } from "../place.ts";
import { Screen } from "../screen.tsx";

interface JoinProps {
  invite: string;
  /** Someone who is in another workspace already. */
  known: Session | undefined;
  reload(): Promise<unknown>;
}

export function Join({ invite, known, reload }: JoinProps) {
  // Replaced, so that the invite does not stay in the browser's history.
  const leave = (address = `${BASE}/chat`) => navigate(address, { replace: true });

  async function join(field: (name: string) => string) {
    const [joined] = (await request<Session>("POST", "/api/web/join", { invite, name: field("name") })).workspaces;
    await reload();
    leave(joined && addressOf(joined.id));
  }

  return (
    <Screen>
      <div className="join stack">
        <Logo />
        <div>
          <h1>You are invited</h1>
          <p className="muted">Join the workspace to talk with its bot and its people. This browser stays signed in.</p>
        </div>
        <Form action="Join" onSubmit={join} onCancel={known && (() => leave())}>
          <Field
            label="Your name"
            name="name"
            autoComplete="name"
            required
            maxLength={80}
            defaultValue={known?.user.name}
            autoFocus
          />
        </Form>
      </div>
    </Screen>
  );
}
