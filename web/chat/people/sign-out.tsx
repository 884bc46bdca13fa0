import { BASE } from "../../components/base.ts";
import { Dialog } from "../../components/dialog.tsx";
import { request, SESSION_PATH } from "../api.ts";
import { Form } from "../form.tsx";

async function signOut() {
  await request("DELETE", SESSION_PATH);
  // A new page, so that nothing of the workspace stays in memory.
  location.replace(`${BASE}/chat`);
}

export function SignOutDialog({ onClose }: { onClose(): void }) {
  return (
    <Dialog
      title="Sign out?"
      description="There is no password, so you will need an invite link to come back."
      onClose={onClose}
    >
      <Form action="Sign out" isDanger onSubmit={signOut} onCancel={onClose} />
    </Dialog>
  );
}
