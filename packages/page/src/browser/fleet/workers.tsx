import type { WorkerInfo } from "@veto/core";
import type { VNode } from "preact";
import type { Api } from "../data/api.ts";
import { count, counted, dateAndTime, elapsedSince, sum } from "../data/format.ts";
import { useLive } from "../data/use-live.ts";
import { Card } from "../parts/card.tsx";
import { Fact } from "../parts/fact.tsx";
import { Heading } from "../parts/heading.tsx";
import { Loaded } from "../parts/loaded.tsx";
import { RunningReviews, runningOn, SlowFetches } from "./running.tsx";

export function Workers({ api }: { api: Api }): VNode {
  const live = useLive(["workers"], (signal) => api.workers(signal));
  return (
    <>
      <Heading text="Workers" />
      <Loaded live={live}>
        {(workers) =>
          workers.length === 0 ? (
            <div class="card empty">
              <strong>No worker is alive</strong>
              <p>
                Reviews wait until one starts. Run <code>veto worker</code>.
              </p>
            </div>
          ) : (
            <>
              <p class="quiet">
                {counted(workers.length, "worker")} · {usageOf(workers)}
              </p>
              <SlowFetches api={api} running={runningOn(workers)} />
              {workers.map((worker) => (
                <Worker key={worker.name + worker.started_at} worker={worker} />
              ))}
            </>
          )
        }
      </Loaded>
    </>
  );
}

function usageOf(workers: WorkerInfo[]): string {
  return `${count(sum(workers.map(({ busy }) => busy)))} running · ${counted(sum(workers.map(({ slots }) => slots)), "slot")}`;
}

function Worker({ worker }: { worker: WorkerInfo }): VNode {
  const { name, version, labels, busy, reviews, started_at } = worker;
  return (
    <Card title={name} aside={usageOf([worker])}>
      <dl class="facts">
        <Fact name="Labels">{labels.join(", ") || "none"}</Fact>
        <Fact name="Version">{version}</Fact>
        <Fact name="Up for">
          <span title={`Since ${dateAndTime(started_at)}`}>{elapsedSince(started_at)}</span>
        </Fact>
      </dl>
      {reviews.length > 0 && <RunningReviews running={runningOn([worker])} />}
      {busy > reviews.length && <p class="quiet">{counted(busy - reviews.length, "review")} of other tenants</p>}
    </Card>
  );
}
