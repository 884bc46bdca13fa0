import { Bell, Download, Ellipsis, ExternalLink, Pencil, Settings, Trash2 } from "lucide-react";
import { useState } from "react";
import { mutate } from "swr";
import { navigate } from "wouter/use-browser-location";
import { IconButton } from "../../components/button.tsx";
import { Dialog } from "../../components/dialog.tsx";
import { Field } from "../../components/field.tsx";
import { Menu, MenuItem, MenuSeparator } from "../../components/menu.tsx";
import type { Channel, Workspace } from "../../protocol.ts";
import { channelsPathOf, request } from "../api.ts";
import { useStore } from "../context.ts";
import { download } from "../download.ts";
import { Form } from "../form.tsx";
import { hasToken, isPanel } from "../frame.ts";
import { addressOf } from "../place.ts";
import { SettingsDialog } from "../settings.tsx";
import { report } from "../toast.tsx";
import { allowNotifications } from "./notify.ts";

export function ChannelMenu({ workspace, channel }: { workspace: Workspace; channel: Channel }) {
  const store = useStore();
  const [dialog, setDialog] = useState<"rename" | "delete" | "settings">();
  const close = () => setDialog(undefined);
  const listPath = channelsPathOf(workspace.id);
  const { id, name, isPrivate } = channel;
  const noun = isPrivate ? "chat" : "channel";
  const mayDelete = isPrivate || (workspace.role === "admin" && id !== "general");

  async function toggleNotifications() {
    const notifyOnComplete = !channel.notifyOnComplete;
    if (notifyOnComplete) await allowNotifications();
    await store.change({ notifyOnComplete });
  }

  async function remove() {
    await request("DELETE", store.path);
    await mutate<Channel[]>(listPath, (all) => all?.filter((each) => each.id !== id));
    navigate(addressOf(workspace.id), { replace: true });
  }

  const save = (format: string, extension: string) => () =>
    download(`${store.path}/export?format=${format}`, `${name}.${extension}`).catch(report);

  return (
    <>
      <Menu trigger={<IconButton label={isPrivate ? "Chat menu" : "Channel menu"} icon={Ellipsis} />}>
        <MenuItem icon={Bell} checked={channel.notifyOnComplete} onSelect={() => toggleNotifications().catch(report)}>
          Notify me of replies
        </MenuItem>
        <MenuItem icon={Pencil} onSelect={() => setDialog("rename")}>
          Rename
        </MenuItem>
        <MenuSeparator />
        <MenuItem icon={Download} onSelect={save("markdown", "md")}>
          Export as Markdown
        </MenuItem>
        <MenuItem icon={Download} onSelect={save("json", "json")}>
          Export as JSON
        </MenuItem>
        {(isPanel || mayDelete) && <MenuSeparator />}
        {isPanel && (
          <>
            <MenuItem icon={Settings} onSelect={() => setDialog("settings")}>
              Settings
            </MenuItem>
            {/* A tab of its own would have nobody to ask for a token. */}
            {!hasToken && (
              <MenuItem icon={ExternalLink} onSelect={() => open(addressOf(workspace.id, id), "_blank", "noopener")}>
                Open the full page
              </MenuItem>
            )}
          </>
        )}
        {!isPanel && mayDelete && (
          <MenuItem icon={Trash2} isDanger onSelect={() => setDialog("delete")}>
            Delete {noun}
          </MenuItem>
        )}
      </Menu>
      {dialog === "settings" && <SettingsDialog onClose={close} />}
      {dialog === "rename" && (
        <Dialog title={`Rename ${noun}`} onClose={close}>
          <Form
            action="Rename"
            onSubmit={(field) => store.change({ name: field("name") }).then(close)}
            onCancel={close}
          >
            <Field label="Name" name="name" required maxLength={80} defaultValue={name} />
          </Form>
        </Dialog>
      )}
      {dialog === "delete" && (
        <Dialog
          title={`Delete ${name}?`}
          description={`Its messages and files go too${isPrivate ? "" : ", for everyone"}. This cannot be undone.`}
          onClose={close}
        >
          <Form action="Delete" isDanger onSubmit={remove} onCancel={close} />
        </Dialog>
      )}
    </>
  );
}
