import { LockKeyhole } from "lucide-react";
import { BASE } from "../../components/base.ts";
import { Button } from "../../components/button.tsx";
import { EmptyState } from "../../components/empty-state.tsx";
import { hasToken, isPanel } from "../frame.ts";
import { Screen } from "../screen.tsx";
import { ProviderButton, useProvider } from "./provider.tsx";

interface SignedOutProps {
  wasIn: boolean;
  sentence: string;
  onRetry(): void;
}

export function SignedOut({ wasIn, sentence, onRetry }: SignedOutProps) {
  const name = useProvider();
  const provider = hasToken ? undefined : name;
  const title = wasIn ? "You are signed out" : hasToken ? "The chat could not sign you in" : "This chat is private";
  return (
    <Screen>
      <EmptyState icon={LockKeyhole} title={title} description={sentence}>
        {provider && !isPanel && <ProviderButton variant="primary">Sign in with {provider}</ProviderButton>}
        {/* Providers refuse to be framed. */}
        {provider && isPanel && (
          <Button variant="primary" onClick={() => open(`${BASE}/chat`, "_blank", "noopener")}>
            Sign in, in a new tab
          </Button>
        )}
        {(!provider || isPanel) && <Button onClick={onRetry}>Try again</Button>}
      </EmptyState>
    </Screen>
  );
}
