import type { Range } from "../../lib/store/console/views.ts";
import { SegmentedControl } from "../components/segmented-control.tsx";
import { useQuery } from "./data.tsx";

const RANGES = [
  { value: "day", label: "24 hours" },
  { value: "week", label: "7 days" },
  { value: "month", label: "30 days" },
];

/** The time that a view's charts cover: the control that picks it, and how the API is told. */
export function useRange(byDefault: Range) {
  const [query, setQuery] = useQuery();
  const range = RANGES.find(({ value }) => value === query.range)?.value ?? byDefault;
  const pick = (chosen: string) => setQuery({ ...query, range: chosen });
  return {
    parameters: { range, utcOffset: String(Math.round(-new Date().getTimezoneOffset() / 60)) },
    picker: <SegmentedControl label="Range" options={RANGES} value={range} onChange={pick} />,
  };
}
