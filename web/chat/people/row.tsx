import type { ReactNode } from "react";

interface RowProps {
  icon: ReactNode;
  title: string;
  badge?: ReactNode;
  detail?: string | undefined;
  children?: ReactNode;
}

/** A member, an invite or a device, with what can be done to it. */
export function Row({ icon, title, badge, detail, children }: RowProps) {
  return (
    <li>
      {icon}
      <div>
        <p>
          <bdi>{title}</bdi>
          {badge}
        </p>
        {detail && <small className="muted">{detail}</small>}
      </div>
      {children}
    </li>
  );
}

/** Before a row goes, so that the keyboard's place is not lost with it. */
export const focusDialog = (from: Element) => from.closest<HTMLElement>("[role=dialog]")?.focus();
