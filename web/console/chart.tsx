import { Table2 } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { IconButton } from "../components/button.tsx";
import { theme } from "../components/theme.ts";
import { dateFormat, moment } from "./format.ts";
import { plot } from "./plot.ts";
import { type Column, Table } from "./table.tsx";
import { Panel } from "./view.tsx";

const HOUR_MS = 3_600_000;
const [clock, day] = [dateFormat({ hour: "numeric" }), dateFormat({ month: "short", day: "numeric" })];

export interface ChartSpec<Figures> {
  title: string;
  shape: "bars" | "lines";
  series: { name: string; color: string; isDashed?: boolean; read(figures: Figures): number | undefined }[];
  format(value: number): string;
  /** For the axis, where there is less room. */
  formatShort?(value: number): string;
  isWhole: boolean;
  /** Where the axis ends. Left out: above the highest value. */
  most?: number;
}

type Point = { at: number };

// Steps begin on whole UTC hours, which in some zones is just before midnight. Their middle has the right date.
const tickOf = ({ at }: Point, stepMs: number) => (stepMs === HOUR_MS ? clock(at) : day(at + stepMs / 2));
const labelOf = (point: Point, stepMs: number) => (stepMs < 24 * HOUR_MS ? moment(point.at) : tickOf(point, stepMs));

interface ChartProps<Figures> {
  spec: ChartSpec<Figures>;
  course: { stepMs: number; points: (Figures & Point)[]; sum: Figures };
}

function Canvas<Figures>({
  spec,
  course,
  onHover,
}: ChartProps<Figures> & { onHover(index: number | undefined): void }) {
  const host = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const { points, stepMs } = course;
    let remove: (() => void) | undefined;
    function draw() {
      remove?.();
      if (!host.current) return;
      remove = plot(host.current, {
        ...spec,
        series: spec.series.map((each) => ({ ...each, values: points.map((point) => each.read(point) ?? null) })),
        ticks: points.map((point) => tickOf(point, stepMs)),
        format: spec.formatShort ?? spec.format,
        onHover,
      });
    }
    draw();
    const scheme = matchMedia("(prefers-color-scheme: dark)");
    scheme.addEventListener("change", draw);
    const unsubscribe = theme.subscribe(draw);
    return () => {
      scheme.removeEventListener("change", draw);
      unsubscribe();
      remove?.();
    };
  }, [spec, course, onHover]);
  return (
    <div ref={host} className="canvas" role="img" aria-label={`${spec.title} over time. The table has the figures.`} />
  );
}

export function Chart<Figures>({ spec, course }: ChartProps<Figures>) {
  const { title, series, format } = spec;
  const { points, stepMs, sum } = course;
  const [isTable, setTable] = useState(false);
  const [hovered = -1, setHovered] = useState<number>();
  const point = points[hovered];
  const shown = (value: number | undefined) => (value === undefined ? "–" : format(value));
  const columns: Column<Figures & Point>[] = [
    { name: "Time", cell: (each) => labelOf(each, stepMs) },
    ...series.map(
      ({ name, read }): Column<Figures & Point> => ({ name, kind: "number", cell: (each) => shown(read(each)) }),
    ),
  ];
  return (
    <Panel
      title={title}
      actions={
        <>
          <span className="muted">{point && labelOf(point, stepMs)}</span>
          <IconButton
            label={`${title} as a table`}
            icon={Table2}
            size="small"
            aria-pressed={isTable}
            onClick={() => setTable(!isTable)}
          />
        </>
      }
    >
      {isTable ? (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, which the keyboard must be able to do.
        <div className="canvas figures" tabIndex={0}>
          <Table label={title} columns={columns} rows={points.toReversed()} keyOf={({ at }) => at} />
        </div>
      ) : (
        <Canvas spec={spec} course={course} onHover={setHovered} />
      )}
      <ul className="legend">
        {series.map(({ name, color, read }) => (
          <li key={name}>
            <i style={{ background: color }} />
            {name} <b>{shown(read(point ?? sum))}</b>
          </li>
        ))}
      </ul>
    </Panel>
  );
}
