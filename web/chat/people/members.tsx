import { KeyRound, Trash2, UserMinus } from "lucide-react";
import { useState } from "react";
import { Avatar } from "../../components/avatar.tsx";
import { Badge } from "../../components/badge.tsx";
import { IconButton } from "../../components/button.tsx";
import { Dialog } from "../../components/dialog.tsx";
import type { Member, Workspace } from "../../protocol.ts";
import { access, request, workspacePathOf } from "../api.ts";
import { useSession } from "../context.ts";
import { Fetched, useFetched } from "../fetched.tsx";
import { Form } from "../form.tsx";
import { report } from "../toast.tsx";
import { Row } from "./row.tsx";

export function MembersDialog({ workspace, onClose }: { workspace: Workspace; onClose(): void }) {
  const { user } = useSession();
  const path = `${workspacePathOf(workspace.id)}/members`;
  const members = useFetched<Member[]>(path);
  const [leaving, setLeaving] = useState<Member>();
  const keep = () => setLeaving(undefined);
  const isAdmin = workspace.role === "admin";
  const verbFor = ({ isKey }: Member) => (isKey ? "Withdraw" : "Remove");

  async function remove({ id }: Member) {
    await request("DELETE", `${path}/${encodeURIComponent(id)}`);
    await members.mutate();
    keep();
  }

  async function changeRole({ id }: Member, role: string) {
    const withRole = (all?: Member[]) => all?.map((each) => (each.id === id ? ({ ...each, role } as Member) : each));
    const change = request("PATCH", `${path}/${encodeURIComponent(id)}`, { role }).then(() => undefined);
    await members.mutate(change, { optimisticData: (all) => withRole(all) ?? [], populateCache: false }).catch(report);
    if (id === user.id) access.onLost?.();
  }

  const row = (member: Member) => (
    <Row
      key={member.id}
      icon={member.isKey ? <KeyRound /> : <Avatar name={member.name} id={member.id} />}
      title={member.name}
      badge={member.id === user.id && <Badge>You</Badge>}
      detail={member.email}
    >
      {!isAdmin && member.role === "admin" && <Badge tone="accent">Admin</Badge>}
      {isAdmin && !member.isKey && (
        <select
          className="input"
          aria-label={`Role of ${member.name}`}
          value={member.role}
          onChange={(event) => changeRole(member, event.target.value)}
        >
          <option value="member">Member</option>
          <option value="admin">Admin</option>
        </select>
      )}
      {isAdmin && (
        <IconButton
          size="small"
          icon={member.isKey ? Trash2 : UserMinus}
          label={`${verbFor(member)} ${member.name}`}
          disabled={member.id === user.id}
          onClick={() => setLeaving(member)}
        />
      )}
    </Row>
  );

  const list = (some: Member[], heading?: string) =>
    some.length > 0 && (
      <section className="rows">
        {heading && <h3>{heading}</h3>}
        <ul>{some.map(row)}</ul>
      </section>
    );

  return (
    <Dialog title="Members" description={workspace.name} onClose={onClose}>
      <Fetched from={members}>
        {(all) => (
          <>
            {list(all.filter(({ isKey }) => !isKey))}
            {list(
              all.filter(({ isKey }) => isKey),
              "API keys",
            )}
          </>
        )}
      </Fetched>
      {leaving && (
        <Dialog
          title={`${verbFor(leaving)} ${leaving.name}?`}
          description={
            leaving.isKey
              ? "Programs that use this key stop working at once."
              : "Their messages stay. Every open invite link stops working, so that they cannot come back by one."
          }
          onClose={keep}
        >
          <Form action={verbFor(leaving)} isDanger onSubmit={() => remove(leaving)} onCancel={keep} />
        </Dialog>
      )}
    </Dialog>
  );
}
