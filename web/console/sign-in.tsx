import { useState } from "react";
import { Button } from "../components/button.tsx";
import { Field } from "../components/field.tsx";
import { Logo } from "../components/logo.tsx";
import { Notice } from "../components/notice.tsx";
import { useAction } from "./data.tsx";
import { signIn } from "./session.ts";

export function SignIn({ hasExpired }: { hasExpired: boolean }) {
  const [token, setToken] = useState("");
  const { run, isBusy, error } = useAction();
  return (
    <main className="sign-in">
      <form
        className="panel stack"
        onSubmit={(event) => {
          event.preventDefault();
          run(() => signIn(token.trim()));
        }}
      >
        <Logo />
        <h1>Threadline console</h1>
        {hasExpired && <Notice tone="warning">The token has been changed. Enter the new one.</Notice>}
        <Field
          label="Admin token"
          hint="The value of ADMIN_TOKEN. It is kept until you close this tab."
          type="password"
          autoComplete="current-password"
          autoFocus
          required
          value={token}
          error={error}
          onChange={(event) => setToken(event.target.value)}
        />
        <Button type="submit" variant="primary" aria-busy={isBusy}>
          Sign in
        </Button>
      </form>
    </main>
  );
}
