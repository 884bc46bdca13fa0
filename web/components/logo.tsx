export function Logo() {
  return (
    <span className="logo">
      <svg viewBox="0 0 16 16" fill="none" stroke="currentColor" strokeLinecap="round" aria-hidden="true">
        <path d="M3.5 4h9M5.5 4v5a3 3 0 0 0 3 3h4M9 8h3.5" />
      </svg>
    </span>
  );
}
