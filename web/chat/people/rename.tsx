import { mutate } from "swr";
import { Dialog } from "../../components/dialog.tsx";
import { Field } from "../../components/field.tsx";
import type { Workspace } from "../../protocol.ts";
import { request, SESSION_PATH, workspacePathOf } from "../api.ts";
import { Form } from "../form.tsx";

export function RenameDialog({ workspace, onClose }: { workspace: Workspace; onClose(): void }) {
  async function rename(field: (name: string) => string) {
    await request("PATCH", workspacePathOf(workspace.id), { name: field("name") });
    await mutate(SESSION_PATH);
    onClose();
  }
  return (
    <Dialog title="Rename workspace" onClose={onClose}>
      <Form action="Rename" onSubmit={rename} onCancel={onClose}>
        <Field label="Name" name="name" required maxLength={80} defaultValue={workspace.name} />
      </Form>
    </Dialog>
  );
}
