import {
  Activity,
  ChartColumn,
  CircleAlert,
  FlaskConical,
  List,
  LogOut,
  ScrollText,
  Search,
  Settings2,
  ShieldCheck,
  SlidersHorizontal,
  ThumbsUp,
} from "lucide-react";
import { Link, useLocation } from "wouter";
import { Button } from "../components/button.tsx";
import { Logo } from "../components/logo.tsx";
import { Menu, MenuChoices, MenuItem, MenuSeparator } from "../components/menu.tsx";
import { theme } from "../components/theme.ts";
import { useSetup } from "./data.tsx";
import { signOut } from "./session.ts";

const PLACES = [
  { path: "/", label: "Overview", icon: ChartColumn },
  { path: "/feedback", label: "Feedback", icon: ThumbsUp },
  { path: "/why", label: "Why no answer?", icon: Search },
  { path: "/turns", label: "Turns", icon: List },
  { path: "/failures", label: "Failures", icon: CircleAlert },
  { path: "/replay", label: "Replay", icon: FlaskConical },
  { path: "/approvals", label: "Approvals", icon: ShieldCheck },
  { path: "/audit", label: "Audit log", icon: ScrollText },
  { path: "/settings", label: "Settings", icon: SlidersHorizontal },
  { path: "/system", label: "System", icon: Activity },
];

const THEMES = [
  { value: "system", label: "System" },
  { value: "light", label: "Light" },
  { value: "dark", label: "Dark" },
];

/** On a phone the links scroll sideways. */
const reveal = (link: HTMLElement | null) => link?.parentElement?.scrollTo({ left: link.offsetLeft - 100 });

export function Navigation() {
  const [location] = useLocation();
  const setup = useSetup();
  return (
    <header className="navigation">
      <div className="identity">
        <Logo />
        <p className="truncate">
          <strong>{setup?.name ?? "Threadline"}</strong> <span className="muted">Console</span>
        </p>
        <Menu
          trigger={<Button variant="ghost" size="small" icon={Settings2} aria-label="Theme and sign-out" data-square />}
        >
          <MenuChoices
            label="Theme"
            options={THEMES}
            value={theme.use()}
            onChange={(value) => theme.set(value as ReturnType<typeof theme.get>)}
          />
          <MenuSeparator />
          <MenuItem icon={LogOut} onSelect={signOut}>
            Sign out
          </MenuItem>
        </Menu>
      </div>
      <nav aria-label="Console">
        {PLACES.map(({ path, label, icon: Icon }) => {
          const isCurrent = location === path || location.startsWith(`${path}/`);
          return (
            <Link
              key={path}
              className="sidebar-row"
              href={path}
              {...(isCurrent && { "aria-current": "page", ref: reveal })}
            >
              <Icon />
              {label}
            </Link>
          );
        })}
      </nav>
    </header>
  );
}
