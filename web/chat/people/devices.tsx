import { Monitor, Smartphone } from "lucide-react";
import { useEffect, useState } from "react";
import { encode } from "uqr";
import { Badge } from "../../components/badge.tsx";
import { Button } from "../../components/button.tsx";
import { Dialog } from "../../components/dialog.tsx";
import type { Device, Devices, SignInLink } from "../../protocol.ts";
import { request } from "../api.ts";
import { Fetched, useFetched } from "../fetched.tsx";
import { report } from "../toast.tsx";
import { LinkField } from "./links.tsx";
import { ProviderButton, useProvider } from "./provider.tsx";
import { focusDialog, Row } from "./row.tsx";

export const DEVICES_PATH = "/api/web/sessions";

const LOOK_AGAIN_MS = 3000;
const WAYS = {
  invite: "By an invite",
  device: "Added from another device",
  operator: "Let in by the operator",
  provider: "By your account",
};

const detailOf = ({ way, seenAt, isCurrent }: Device) =>
  seenAt && !isCurrent
    ? `${WAYS[way]}, last used ${new Date(seenAt).toLocaleDateString(undefined, { dateStyle: "medium" })}`
    : WAYS[way];

function QrCode({ text }: { text: string }) {
  const { data, size } = encode(text, { border: 4 });
  const squares = data.flatMap((row, y) => row.map((isDark, x) => (isDark ? `M${x} ${y}h1v1h-1z` : "")));
  return (
    <svg className="qr-code" viewBox={`0 0 ${size} ${size}`} role="img" aria-label="The link as a QR code">
      <path d={squares.join("")} />
    </svg>
  );
}

export function DevicesDialog({ onClose }: { onClose(): void }) {
  const devices = useFetched<Devices>(DEVICES_PATH);
  const provider = useProvider();
  const [link, setLink] = useState<SignInLink>();

  const { mutate: refresh } = devices;

  // The new device shows up while its owner looks on.
  useEffect(() => {
    const timer = link && setInterval(() => Date.now() < link.expiresAt && refresh(), LOOK_AGAIN_MS);
    return () => clearInterval(timer);
  }, [link, refresh]);

  async function end(id: string, button: Element) {
    await request("DELETE", `${DEVICES_PATH}/${id}`).catch(report);
    focusDialog(button);
    // The server has withdrawn it.
    setLink(undefined);
    await devices.mutate();
  }

  const row = (device: Device) => (
    <Row
      key={device.id}
      icon={/iPhone|Android/.test(device.name) ? <Smartphone /> : <Monitor />}
      title={device.name}
      badge={device.isCurrent && <Badge>This one</Badge>}
      detail={detailOf(device)}
    >
      {!device.isCurrent && (
        <Button
          variant="ghost"
          size="small"
          aria-label={`Sign out ${device.name}`}
          onClick={(event) => end(device.id, event.currentTarget)}
        >
          Sign out
        </Button>
      )}
    </Row>
  );

  return (
    <Dialog title="Your devices" description="You are the same person on each of them." onClose={onClose}>
      <Fetched from={devices}>
        {({ sessions, account }) => (
          <>
            <section className="rows">
              <ul>{sessions.map(row)}</ul>
            </section>
            {provider && account && (
              <p className="muted">
                You sign in with {provider}
                {account.email && ` as ${account.email}`}.
              </p>
            )}
            {link && (
              <>
                <QrCode text={link.url} />
                <LinkField
                  label="Link for your other device"
                  hint="It works once, for ten minutes. Whoever opens it is signed in as you."
                  url={link.url}
                />
              </>
            )}
            <div className="dialog-actions wrapping">
              {provider && (
                <ProviderButton choosesAccount>{account ? "Change account" : `Connect ${provider}`}</ProviderButton>
              )}
              {sessions.length > 2 && (
                <Button onClick={(event) => end("others", event.currentTarget)}>Sign out all others</Button>
              )}
              <Button
                variant="primary"
                onClick={() => request<SignInLink>("POST", `${DEVICES_PATH}/links`).then(setLink, report)}
              >
                {link ? "New link" : "Add a device"}
              </Button>
            </div>
          </>
        )}
      </Fetched>
    </Dialog>
  );
}
