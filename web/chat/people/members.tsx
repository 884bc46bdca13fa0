import { useState } from "react";
import { Avatar } from "../../components/avatar.tsx";
import { Badge } from "../../components/badge.tsx";
import { Button } from "../../components/button.tsx";
import { Dialog } from "../../components/dialog.tsx";
import type { Member, Workspace } from "../../protocol.ts";
import { request, workspacePathOf } from "../api.ts";
import { useSession } from "../context.ts";
import { Fetched, useFetched } from "../fetched.tsx";
import { Form } from "../form.tsx";

export function MembersDialog({ workspace, onClose }: { workspace: Workspace; onClose(): void }) {
  const { user } = useSession();
  const path = `${workspacePathOf(workspace.id)}/members`;
  const members = useFetched<Member[]>(path);
  const [leaving, setLeaving] = useState<Member>();
  const keep = () => setLeaving(undefined);

  async function remove({ id }: Member) {
    await request("DELETE", `${path}/${encodeURIComponent(id)}`);
    await members.mutate();
    keep();
  }

  const row = (member: Member) => (
    <li key={member.id}>
      <Avatar name={member.name} />
      <span className="truncate">{member.name}</span>
      {member.id === user.id && <Badge>You</Badge>}
      {member.role === "admin" && <Badge tone="accent">Admin</Badge>}
      {workspace.role === "admin" && member.id !== user.id && (
        <Button variant="ghost" size="small" aria-label={`Remove ${member.name}`} onClick={() => setLeaving(member)}>
          Remove
        </Button>
      )}
    </li>
  );

  return (
    <Dialog title="Members" description={workspace.name} onClose={onClose}>
      <Fetched from={members}>{(all) => <ul className="members">{all.map(row)}</ul>}</Fetched>
      {leaving && (
        <Dialog
          title={`Remove ${leaving.name}?`}
          description="Their messages stay. Every open invite link stops working, so that they cannot come back by one."
          onClose={keep}
        >
          <Form action="Remove" isDanger onSubmit={() => remove(leaving)} onCancel={keep} />
        </Dialog>
      )}
    </Dialog>
  );
}
