import { ChartColumn } from "lucide-react";
import type { Figures, Overview } from "../../lib/store/console/views.ts";
import { Notice } from "../components/notice.tsx";
import { Chart, type ChartSpec } from "./chart.tsx";
import { Loaded, useAdmin, withQuery } from "./data.tsx";
import { compact, count, duration, money, percent } from "./format.ts";
import { useRange } from "./range.tsx";
import { Trouble } from "./system.tsx";
import { Empty, Facts, View } from "./view.tsx";

const [MAIN, SOFT] = ["var(--chart-main)", "var(--chart-soft)"];
const COUNTED = { shape: "bars", format: count, formatShort: compact, isWhole: true } as const;

const latency = (title: string, name: "firstText" | "total"): ChartSpec<Figures> => ({
  ...{ title, shape: "lines", format: duration, isWhole: true },
  series: [
    { name: "Median", color: MAIN, read: (figures) => figures[name]?.medianMs },
    { name: "95th percentile", color: "var(--chart-tail)", isDashed: true, read: (figures) => figures[name]?.p95Ms },
  ],
});

const CHARTS: ChartSpec<Figures>[] = [
  {
    ...COUNTED,
    title: "Turns",
    series: [
      { name: "Answered", color: MAIN, read: ({ answered }) => answered },
      { name: "Other", color: SOFT, read: ({ turns, answered, failed }) => turns - answered - failed },
      { name: "Failed", color: "var(--chart-bad)", read: ({ failed }) => failed },
    ],
  },
  latency("Time to first text", "firstText"),
  latency("Time in all", "total"),
  {
    ...COUNTED,
    title: "Tokens",
    series: [
      { name: "In", color: MAIN, read: ({ inputTokens }) => inputTokens },
      { name: "Out", color: SOFT, read: ({ outputTokens }) => outputTokens },
    ],
  },
];

const SPEND: ChartSpec<Figures> = {
  ...{ title: "Spend", shape: "bars", format: money, isWhole: false },
  series: [{ name: "Cost", color: MAIN, read: ({ costUsd }) => costUsd }],
};

function Totals({ sum }: { sum: Figures }) {
  const { turns, answered, failed, firstText, costUsd, unpriced } = sum;
  const figure = (value: string, note: string) => (
    <>
      {value}
      <small>{note}</small>
    </>
  );
  const tokens = `${compact(sum.inputTokens + sum.outputTokens)} tokens`;
  return (
    <Facts
      className="totals"
      facts={{
        Turns: figure(count(turns), `${count(answered)} answered`),
        Failed: figure(count(failed), `${percent(failed / turns || 0)} of turns`),
        "First text": firstText ? figure(duration(firstText.medianMs), "median") : figure("–", "no answers"),
        Spend:
          unpriced && !costUsd
            ? figure(tokens, "no price is known")
            : figure(money(costUsd), unpriced ? `without ${count(unpriced)} unpriced` : tokens),
      }}
    />
  );
}

export function OverviewView() {
  const { parameters, picker } = useRange("day");
  const overview = useAdmin<Overview>(withQuery("console/overview", parameters), {
    keepPreviousData: true,
    followsWhile: ({ isBehind }) => isBehind,
  });
  return (
    <View title="Overview" description="Finished turns, by when they began." actions={picker}>
      <Trouble />
      <Loaded from={overview}>
        {(data) => (
          <>
            {data.isBehind && <Notice tone="info">The latest turns are still being counted.</Notice>}
            {data.sum.turns || data.sum.outsideTokens ? (
              <>
                <Totals sum={data.sum} />
                {data.sum.outsideTokens > 0 && (
                  <p className="muted">
                    Transcriptions and replays, which are no turns, used {count(data.sum.outsideTokens)} of these tokens
                    {data.sum.outsideUsd > 0 && ` and ${money(data.sum.outsideUsd)}`}.
                  </p>
                )}
                <div className="charts">
                  {[...CHARTS, ...(data.sum.costUsd ? [SPEND] : [])].map((spec) => (
                    <Chart key={spec.title} spec={spec} course={data} />
                  ))}
                </div>
              </>
            ) : (
              <Empty
                icon={ChartColumn}
                title="No turns in this time"
                description="Charts appear once someone has written to the bot."
              />
            )}
          </>
        )}
      </Loaded>
    </View>
  );
}
