import { RefreshCw } from "lucide-react";
import { type ComponentProps, type ReactNode, useEffect, useId, useRef } from "react";
import { useSWRConfig } from "swr";
import { IconButton } from "../components/button.tsx";
import { EmptyState } from "../components/empty-state.tsx";
import { useAction } from "./data.tsx";

interface Titled {
  title: string;
  description?: string;
  actions?: ReactNode;
  children: ReactNode;
}

export function View({ title, description, actions, children }: Titled) {
  const heading = useRef<HTMLHeadingElement>(null);
  const { mutate } = useSWRConfig();
  const { run, isBusy } = useAction();
  useEffect(() => {
    document.title = `${title} · Threadline console`;
    scrollTo(0, 0);
    // As a page load would, so that the keyboard and a screen reader start from here.
    if (!document.activeElement?.matches("main input")) heading.current?.focus({ preventScroll: true });
  }, [title]);
  return (
    <main className="view stack">
      <header>
        <div>
          <h1 ref={heading} tabIndex={-1}>
            {title}
          </h1>
          {description && <p className="muted">{description}</p>}
        </div>
        <div className="actions">
          {actions}
          <IconButton
            label="Refresh"
            icon={RefreshCw}
            aria-busy={isBusy}
            onClick={() => run(() => mutate(() => true))}
          />
        </div>
      </header>
      {children}
    </main>
  );
}

export function Panel({ title, badge, description, actions, children }: Titled & { badge?: ReactNode }) {
  const id = useId();
  return (
    <section className="panel stack" aria-labelledby={id}>
      <header>
        <div>
          <h2 id={id}>
            {title} {badge}
          </h2>
          {description && <p className="muted">{description}</p>}
        </div>
        {actions && <div className="actions">{actions}</div>}
      </header>
      {children}
    </section>
  );
}

export function Empty(props: ComponentProps<typeof EmptyState>) {
  return (
    <div className="panel placeholder">
      <h2 className="visually-hidden">Results</h2>
      <EmptyState {...props} />
    </div>
  );
}

/** Those without a value are left out. */
export function Facts({ facts, className = "facts" }: { facts: Record<string, ReactNode>; className?: string }) {
  return (
    <dl className={className}>
      {Object.entries(facts).map(
        ([name, value]) =>
          value && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

/** As it was written: Markdown is not rendered, so nothing in it is a link or an image. */
export function Words({ text }: { text: string }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a long one scrolls, which the keyboard must be able to do.
    <blockquote className="words" dir="auto" tabIndex={0}>
      {text}
    </blockquote>
  );
}
