import type { LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";
import { Tooltip } from "./tooltip.tsx";

interface ButtonProps extends ComponentProps<"button"> {
  variant?: "primary" | "secondary" | "ghost" | "danger";
  size?: "small" | "medium";
  icon?: LucideIcon;
}

export function Button({ variant = "secondary", size, icon: Icon, className = "", children, ...rest }: ButtonProps) {
  return (
    <button type="button" className={`button ${className}`} data-variant={variant} data-size={size} {...rest}>
      {Icon && <Icon />}
      {children}
    </button>
  );
}

/** The label is its accessible name and its tooltip. */
export function IconButton({ label, ...rest }: Omit<ButtonProps, "children"> & { label: string; icon: LucideIcon }) {
  return (
    <Tooltip text={label}>
      <Button variant="ghost" aria-label={label} data-square {...rest} />
    </Tooltip>
  );
}
