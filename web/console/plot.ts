import uPlot from "uplot";

const HEIGHT = 190;

export interface Drawing {
  /** Bars are stacked, the first at the bottom. */
  shape: "bars" | "lines";
  series: { values: (number | null)[]; color: string; isDashed?: boolean | undefined }[];
  /** One for each point. */
  ticks: string[];
  format(value: number): string;
  isWhole: boolean;
  most?: number;
  onHover(index: number | undefined): void;
}

/** A canvas cannot read CSS variables, or pick between light and dark. */
function resolve(host: HTMLElement, color: string): string {
  host.style.color = color;
  return getComputedStyle(host).color;
}

/** Each series with those below it added, the top one first so that the others are painted over it. */
const stacked = (series: Drawing["series"]) =>
  series
    .map((each, level) => ({
      ...each,
      values: each.values.map(
        (_, index) => series.slice(0, level + 1).reduce((sum, { values }) => sum + (values[index] ?? 0), 0) || null,
      ),
    }))
    .reverse();

const WHOLE_STEPS = Array.from({ length: 15 }, (_, power) => [1, 2, 5].map((step) => step * 10 ** power)).flat();

/** Draws into `host`, follows its width, and returns the way to remove it. */
export function plot(host: HTMLElement, { shape, series, ticks, format, isWhole, most, onHover }: Drawing): () => void {
  const layers = shape === "bars" ? stacked(series) : series;
  const axis = {
    stroke: resolve(host, "var(--muted)"),
    font: `11px ${getComputedStyle(host).fontFamily}`,
    ticks: { show: false },
  };
  const chart = new uPlot(
    {
      width: host.clientWidth,
      height: HEIGHT,
      padding: [8, 12, 0, 0],
      legend: { show: false },
      cursor: { y: false, drag: { x: false }, points: { show: false } },
      hooks: { setCursor: [({ cursor }) => onHover(cursor.idx ?? undefined)] },
      scales: {
        x: { time: false, range: [-0.5, ticks.length - 0.5] },
        y: { range: (_chart, _least, highest) => [0, (most ?? highest) * 1.08 || 1] },
      },
      axes: [
        {
          ...axis,
          size: 26,
          space: 64,
          incrs: [4, 8, 12],
          grid: { show: false },
          values: (_chart, at) => at.map((index) => ticks[index] ?? ""),
        },
        {
          ...axis,
          size: 58,
          space: 26,
          ...(isWhole && { incrs: WHOLE_STEPS }),
          grid: { stroke: resolve(host, "var(--line)"), width: 1 },
          values: (_chart, at) => at.map((value) => (value ? format(value) : "0")),
        },
      ],
      series: [
        {},
        ...layers.map(({ color, isDashed }): uPlot.Series => {
          const paint = resolve(host, color);
          return shape === "bars"
            ? { fill: paint, width: 0, paths: uPlot.paths.bars?.({ size: [0.68, 28] }), points: { show: false } }
            : { stroke: paint, width: 1.5, dash: isDashed ? [4, 4] : [], points: { show: true, size: 4, fill: paint } };
        }),
      ],
    },
    [ticks.map((_, index) => index), ...layers.map(({ values }) => values)],
    host,
  );
  const resizing = new ResizeObserver(() => chart.setSize({ width: host.clientWidth, height: HEIGHT }));
  resizing.observe(host);
  return () => {
    resizing.disconnect();
    chart.destroy();
  };
}
