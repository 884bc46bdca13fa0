import { BASE } from "../../components/base.ts";
import { Dialog } from "../../components/dialog.tsx";
import type { Devices } from "../../protocol.ts";
import { request, SESSION_PATH } from "../api.ts";
import { useFetched } from "../fetched.tsx";
import { Form } from "../form.tsx";
import { DEVICES_PATH } from "./devices.tsx";

async function signOut() {
  await request("DELETE", SESSION_PATH);
  // A new page, so that nothing of the workspace stays in memory.
  location.replace(`${BASE}/chat`);
}

function wayBack(devices: Devices | undefined): string {
  if (devices?.account) return "You can sign in again with your account.";
  return devices?.sessions.length === 1
    ? "This is your only device, and there is no password. Only whoever runs the bot can let you back in."
    : "There is no password. To come back, add this browser from another of your devices.";
}

export function SignOutDialog({ onClose }: { onClose(): void }) {
  return (
    <Dialog title="Sign out?" description={wayBack(useFetched<Devices>(DEVICES_PATH).data)} onClose={onClose}>
      <Form action="Sign out" isDanger onSubmit={signOut} onCancel={onClose} />
    </Dialog>
  );
}
