import type { Workspace } from "../../protocol.ts";
import { DevicesDialog } from "./devices.tsx";
import { InviteDialog } from "./invite.tsx";
import { MembersDialog } from "./members.tsx";
import { RenameDialog } from "./rename.tsx";
import { SignOutDialog } from "./sign-out.tsx";

const DIALOGS = {
  invite: InviteDialog,
  members: MembersDialog,
  "rename-workspace": RenameDialog,
  devices: DevicesDialog,
  "sign-out": SignOutDialog,
};

export type PeopleDialogName = keyof typeof DIALOGS;

/** Nothing, for a dialog that is none of these. */
export function PeopleDialog({ name, ...props }: { name: string; workspace: Workspace; onClose(): void }) {
  const Wanted = DIALOGS[name as PeopleDialogName];
  return Wanted && <Wanted {...props} />;
}
