import { Link2 } from "lucide-react";
import { useState } from "react";
import { Button } from "../../components/button.tsx";
import { Dialog } from "../../components/dialog.tsx";
import { Field, SelectField } from "../../components/field.tsx";
import type { Invite, OpenInvite, Workspace } from "../../protocol.ts";
import { request, workspacePathOf } from "../api.ts";
import { Fetched, useFetched } from "../fetched.tsx";
import { Form } from "../form.tsx";
import { report } from "../toast.tsx";
import { LinkField, momentOf } from "./links.tsx";
import { focusDialog, Row } from "./row.tsx";

const admits = ({ role, uses }: OpenInvite) => (uses === 1 ? `One ${role}` : `${uses} ${role}s`);

export function InviteDialog({ workspace, onClose }: { workspace: Workspace; onClose(): void }) {
  const path = `${workspacePathOf(workspace.id)}/invites`;
  const open = useFetched<OpenInvite[]>(path);
  const [invite, setInvite] = useState<Invite>();
  const [role, setRole] = useState("member");

  async function create(field: (name: string) => string) {
    const wanted = { role, days: Number(field("days")), uses: Number(field("uses") || 1) };
    setInvite(await request<Invite>("POST", path, wanted));
    void open.mutate();
  }

  async function withdraw({ id }: OpenInvite, button: Element) {
    await request("DELETE", `${path}/${id}`).catch(report);
    focusDialog(button);
    if (id === invite?.id) setInvite(undefined);
    await open.mutate();
  }

  const row = (each: OpenInvite) => (
    <Row
      key={each.id}
      icon={<Link2 />}
      title={admits(each)}
      detail={`By ${each.madeBy ?? "the operator"}, until ${momentOf(each.expiresAt)}`}
    >
      <Button
        variant="ghost"
        size="small"
        aria-label={`Withdraw the link for ${admits(each).toLowerCase()}`}
        onClick={(event) => withdraw(each, event.currentTarget)}
      >
        Withdraw
      </Button>
    </Row>
  );

  return (
    <Dialog title="Invite people" description={`Anyone with the link can join ${workspace.name}.`} onClose={onClose}>
      {invite ? (
        <LinkField
          label="Invite link"
          hint={`${admits(invite)} can join until ${momentOf(invite.expiresAt)}. It is shown only now.`}
          url={invite.url}
        />
      ) : (
        <Form action="Create link" onSubmit={create} onCancel={onClose}>
          <SelectField
            label="Role"
            hint="Admins invite and remove people, and delete channels. A link for an admin is for one person."
            value={role}
            onChange={(event) => setRole(event.target.value)}
          >
            <option value="member">Member</option>
            <option value="admin">Admin</option>
          </SelectField>
          <div className="side-by-side">
            <Field label="Days it lasts" name="days" type="number" required min={1} max={365} defaultValue={7} />
            {role === "member" && (
              <Field
                label="People it admits"
                name="uses"
                type="number"
                required
                min={1}
                max={10_000}
                defaultValue={25}
              />
            )}
          </div>
        </Form>
      )}
      <Fetched from={open}>
        {(all) =>
          all.length > 0 && (
            <section className="rows">
              <h3>Open invites</h3>
              <ul>{all.map(row)}</ul>
            </section>
          )
        }
      </Fetched>
    </Dialog>
  );
}
