import { LockKeyhole } from "lucide-react";
import { Button } from "../../components/button.tsx";
import { EmptyState } from "../../components/empty-state.tsx";
import type { SignInRefusal } from "../../protocol.ts";
import { leaveHash } from "../place.ts";
import { Screen } from "../screen.tsx";
import { ProviderButton } from "./provider.tsx";

const SENTENCES: Record<SignInRefusal, string> = {
  lapsed: "It took too long, or began in another browser. Try again.",
  denied: "It was cancelled, or the provider does not let you use this app.",
  failed: "Something went wrong with the provider. The bot's log has the reason.",
  not_allowed: "That account is not in the team that may use this chat.",
  unverified: "The provider has not verified that account's email address.",
  removed: "You were removed from this workspace. Ask an admin for an invite link.",
  taken: "That account belongs to another member. If that is a second you, ask an admin to remove it, and try again.",
};

export function Refused({ why }: { why: string }) {
  const sentence = SENTENCES[Object.hasOwn(SENTENCES, why) ? (why as SignInRefusal) : "failed"];
  return (
    <Screen>
      <EmptyState icon={LockKeyhole} title="The sign-in did not work" description={sentence}>
        <ProviderButton variant="primary" choosesAccount>
          Choose an account
        </ProviderButton>
        <Button onClick={() => leaveHash()}>Back</Button>
      </EmptyState>
    </Screen>
  );
}
