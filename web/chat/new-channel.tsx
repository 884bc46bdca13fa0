import { useState } from "react";
import { navigate } from "wouter/use-browser-location";
import { Dialog } from "../components/dialog.tsx";
import { Field, SelectField } from "../components/field.tsx";
import { SegmentedControl } from "../components/segmented-control.tsx";
import type { Channel, Workspace } from "../protocol.ts";
import { channelsPathOf, request } from "./api.ts";
import { useSession } from "./context.ts";
import { Form } from "./form.tsx";
import { addressOf, CHANNEL_TYPES } from "./place.ts";

const TYPES = Object.entries(CHANNEL_TYPES).map(([value, type]) => ({ value: value as Channel["type"], ...type }));

export function NewChannelDialog({
  workspace,
  onCreated,
  onClose,
}: {
  workspace: Workspace;
  onCreated(): void;
  onClose(): void;
}) {
  const { agents } = useSession();
  const [type, setType] = useState<Channel["type"]>("general");

  async function create(field: (name: string) => string) {
    const wanted = { type, name: field("name") || undefined, ref: field("ref") || undefined };
    const channel = await request<Channel>("POST", channelsPathOf(workspace.id), wanted);
    onCreated();
    navigate(addressOf(workspace.id, channel.id));
    onClose();
  }

  const reference = { name: "ref", required: true, maxLength: 200 };
  return (
    <Dialog title="New channel" description={`Everyone in ${workspace.name} can read it.`} onClose={onClose}>
      <Form action="Create" onSubmit={create} onCancel={onClose}>
        <SegmentedControl label="Type" options={TYPES} value={type} onChange={setType} />
        {type === "issue" && (
          <Field
            label="Issue id"
            hint="The agent is told which issue the channel is about."
            placeholder="ENG-142"
            {...reference}
          />
        )}
        {type === "mini-apps" && (
          <Field label="App id" hint="The app's side panel opens this channel." placeholder="billing" {...reference} />
        )}
        {type === "agent" && (
          <SelectField label="Agent" name="ref" hint="It answers everything in the channel.">
            {agents.map(({ key, name }) => (
              <option key={key} value={key}>
                {name}
              </option>
            ))}
          </SelectField>
        )}
        <Field
          label="Name"
          name="name"
          maxLength={80}
          required={type === "general"}
          placeholder={type === "general" ? "releases" : "Optional"}
        />
      </Form>
    </Dialog>
  );
}
