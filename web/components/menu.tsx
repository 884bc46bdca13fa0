import { Check, type LucideIcon } from "lucide-react";
import { DropdownMenu as Radix } from "radix-ui";
import type { ReactElement, ReactNode } from "react";

interface MenuProps {
  /** A button. */
  trigger: ReactElement;
  align?: "start" | "end";
  children: ReactNode;
}

export function Menu({ trigger, align = "end", children }: MenuProps) {
  return (
    <Radix.Root modal={false}>
      <Radix.Trigger asChild>{trigger}</Radix.Trigger>
      <Radix.Portal>
        <Radix.Content className="menu" align={align} sideOffset={4} collisionPadding={8} loop>
          {children}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

interface MenuItemProps {
  icon?: LucideIcon;
  isDanger?: boolean;
  /** Makes it a setting that is on or off. */
  checked?: boolean;
  onSelect(): void;
  children: ReactNode;
}

export function MenuItem({ icon: Icon, isDanger, checked, onSelect, children }: MenuItemProps) {
  const Item = checked === undefined ? Radix.Item : Radix.CheckboxItem;
  return (
    <Item className="menu-item" data-danger={isDanger} checked={checked} onSelect={onSelect}>
      {Icon && <Icon />}
      <span>{children}</span>
      {checked && <Check />}
    </Item>
  );
}

interface MenuChoicesProps {
  label: string;
  options: { value: string; label: string; hint?: string }[];
  value: string;
  onChange(value: string): void;
}

export function MenuChoices({ label, options, value, onChange }: MenuChoicesProps) {
  return (
    <Radix.RadioGroup aria-label={label} value={value} onValueChange={onChange}>
      <Radix.Label className="menu-label">{label}</Radix.Label>
      {options.map((option) => (
        <Radix.RadioItem key={option.value} className="menu-item" value={option.value}>
          <span>
            {option.label}
            {option.hint && <small>{option.hint}</small>}
          </span>
          {option.value === value && <Check />}
        </Radix.RadioItem>
      ))}
    </Radix.RadioGroup>
  );
}

export const MenuSeparator = Radix.Separator;
