import { LoaderCircle } from "lucide-react";

export function Loading({ label = "Loading…" }: { label?: string }) {
  return (
    <p className="loading" role="status">
      <LoaderCircle className="spin" />
      {label}
    </p>
  );
}
