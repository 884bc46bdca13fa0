import { useState } from "react";
import { CopyButton } from "../../components/copy-button.tsx";
import { Dialog } from "../../components/dialog.tsx";
import { Field, SelectField } from "../../components/field.tsx";
import type { Invite, Workspace } from "../../protocol.ts";
import { request, workspacePathOf } from "../api.ts";
import { Form } from "../form.tsx";

export function InviteDialog({ workspace, onClose }: { workspace: Workspace; onClose(): void }) {
  const [invite, setInvite] = useState<Invite>();
  const link = invite && new URL(invite.url, location.href).href;

  async function create(field: (name: string) => string) {
    const wanted = { role: field("role"), days: Number(field("days")), uses: Number(field("uses")) };
    setInvite(await request<Invite>("POST", `${workspacePathOf(workspace.id)}/invites`, wanted));
  }

  return (
    <Dialog title="Invite people" description={`Anyone with the link can join ${workspace.name}.`} onClose={onClose}>
      {link ? (
        <div className="invite-link">
          <Field
            label="Invite link"
            hint={`It is shown only now, and works until ${new Date(invite.expiresAt).toLocaleDateString(undefined, { dateStyle: "long" })}.`}
            value={link}
            readOnly
            autoFocus
            onFocus={(event) => event.target.select()}
          />
          <CopyButton label="Copy link" text={link} />
        </div>
      ) : (
        <Form action="Create link" onSubmit={create} onCancel={onClose}>
          <SelectField label="Role" name="role" hint="Admins invite and remove people, and delete channels.">
            <option value="member">Member</option>
            <option value="admin">Admin</option>
          </SelectField>
          <div className="side-by-side">
            <Field label="Days it lasts" name="days" type="number" required min={1} max={365} defaultValue={7} />
            <Field label="People it admits" name="uses" type="number" required min={1} max={10_000} defaultValue={25} />
          </div>
        </Form>
      )}
    </Dialog>
  );
}
