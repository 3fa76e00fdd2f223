import { type Stats, type StatsWindow, WINDOWS } from "@veto/core";
import type { VNode } from "preact";
import { timeAxis } from "../charts/axes.ts";
import { Chart } from "../charts/chart.tsx";
import { Legend } from "../charts/marks.tsx";
import type { Api } from "../data/api.ts";
import { useLive } from "../data/use-live.ts";
import { type Running, RunningReviews, runningOn, SlowFetches } from "../fleet/running.tsx";
import { loadRows } from "../list/load-rows.ts";
import { NoReviewsYet, Rows } from "../list/rows.tsx";
import { Card } from "../parts/card.tsx";
import { Heading } from "../parts/heading.tsx";
import { Loaded } from "../parts/loaded.tsx";
import { byOutcome, byOwner, byReason, linkTo } from "./figures.ts";
import { Tiles } from "./tiles.tsx";
import { TopReasons } from "./top-reasons.tsx";

const SPANS: Record<StatsWindow, string> = { "1h": "hour", "24h": "24 hours", "7d": "7 days" };
const LATEST = 6;

export function Overview({ api, query }: { api: Api; query: URLSearchParams }): VNode {
  const chosen = WINDOWS.find((name) => name === query.get("window")?.toLowerCase()) ?? "1h";
  const live = useLive(["overview", chosen], (signal) =>
    Promise.all([api.stats(chosen, signal), loadRows(api, {}, LATEST, signal), api.workers(signal)]),
  );
  return (
    <>
      <div class="title-row">
        <Heading text="Overview" />
        <nav class="segments" aria-label="Time span">
          {WINDOWS.map((name) => (
            <a key={name} href={`#/overview?window=${name}`} aria-current={name === chosen}>
              Last {SPANS[name]}
            </a>
          ))}
        </nav>
      </div>
      <Loaded live={live}>
        {([stats, { reviews }, workers]) => (
          <>
            {workers.length === 0 && stats.in_flight > 0 && (
              <p class="notice" role="status">
                <strong>No worker is alive.</strong> Reviews wait until one starts.
              </p>
            )}
            <SlowFetches api={api} running={runningOn(workers)} />
            <Tiles stats={stats} span={SPANS[chosen]} />
            <Charts stats={stats} />
            <RunningNow running={runningOn(workers)} />
            <Card title="Latest reviews" aside={<a href="#/reviews">All reviews</a>}>
              {reviews.length > 0 ? <Rows rows={reviews} /> : <NoReviewsYet />}
            </Card>
          </>
        )}
      </Loaded>
    </>
  );
}

function RunningNow({ running }: { running: Running[] }): VNode | null {
  if (running.length === 0) return null;
  return (
    <Card title="Running longest" aside={<a href="#/workers">All workers</a>}>
      <RunningReviews running={running.slice(0, LATEST)} />
    </Card>
  );
}

function Charts({ stats }: { stats: Stats }): VNode {
  const axis = timeAxis(stats);
  const unit = stats.bucket_s === 60 ? "minute" : "hour";
  const outcomes = byOutcome(stats);
  const owners = byOwner(stats);
  const link = (bucket: number): string => linkTo(stats, {}, bucket);
  const backlog = [{ name: "In flight", tone: "accent", values: stats.buckets.map((bucket) => bucket.backlog) }];
  return (
    <div class="charts">
      <Card title="Throughput" aside={`reviews finished each ${unit}`}>
        <Chart
          label="Reviews by outcome"
          shape="bars"
          axis={axis}
          series={outcomes}
          link={link}
          whenEmpty="No review finished"
        />
        <Legend series={outcomes} />
      </Card>
      <Card title="Backlog" aside={`most in flight each ${unit}`}>
        <Chart
          label="Tasks in flight"
          shape="line"
          axis={axis}
          series={backlog}
          height={220}
          whenEmpty="Nothing waited"
        />
      </Card>
      <Card title="Whose fault" aside={`reasons given each ${unit}`}>
        <Chart label="Reasons by owner" shape="bars" axis={axis} series={owners} whenEmpty="Nothing was objected to" />
        <Legend series={owners} />
      </Card>
      <Card title="Top reasons">
        <TopReasons reasons={byReason(stats)} />
      </Card>
    </div>
  );
}
