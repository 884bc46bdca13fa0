import { Check, type LucideIcon } from "lucide-react";
import { cloneElement, type ReactElement, type ReactNode, useState } from "react";
import { useRadix } from "./use-radix.ts";

interface MenuProps {
  /** A button. */
  trigger: ReactElement<Record<string, unknown>>;
  align?: "start" | "end";
  children: ReactNode;
}

export function Menu({ trigger, align = "end", children }: MenuProps) {
  const Radix = useRadix()?.DropdownMenu;
  const [isOpen, setOpen] = useState(false);
  const [hadFocus, setHadFocus] = useState(false);
  // Radix makes the button anew, so what happens to it before then is handed over.
  if (!Radix) {
    return cloneElement(trigger, {
      onPointerDown: () => setOpen(true),
      onClick: () => setOpen(true),
      onFocus: () => setHadFocus(true),
      onBlur: () => setHadFocus(false),
    });
  }
  return (
    <Radix.Root modal={false} open={isOpen} onOpenChange={setOpen}>
      <Radix.Trigger asChild autoFocus={hadFocus}>
        {trigger}
      </Radix.Trigger>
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
  const Radix = useRadix()?.DropdownMenu;
  if (!Radix) return null;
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
  const Radix = useRadix()?.DropdownMenu;
  if (!Radix) return null;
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

export const MenuSeparator = () => <hr />;
