import { LIMITS, type WorkerInfo } from "@veto/core";
import type { VNode } from "preact";
import type { Api } from "../data/api.ts";
import { counted, duration, shortRepo } from "../data/format.ts";
import { reviewLink } from "../data/route.ts";
import { useLive } from "../data/use-live.ts";
import { stageLabel } from "../data/words.ts";
import { loadRows } from "../list/load-rows.ts";

/** A fetch is given up only after minutes, and until then no fault is recorded. */
const SLOW_FETCH_MS = 10_000;

export type Running = NonNullable<WorkerInfo["progress"]>[number] & { elapsedMs: number };

/** The longest first. Time goes by the fleet's clocks, since a reader's may be wrong. */
export function runningOn(workers: WorkerInfo[]): Running[] {
  const running = workers.flatMap(({ progress = [], seen_at }) =>
    progress.map((review) => ({
      ...review,
      elapsedMs: Date.parse(seen_at) - Date.parse(review.started_at ?? seen_at),
    })),
  );
  return running.sort((a, b) => b.elapsedMs - a.elapsedMs);
}

export function RunningReviews({ running }: { running: Running[] }): VNode {
  return (
    <ul class="items">
      {running.map(({ id, title, repo, stage, step, elapsedMs, last_fault }) => {
        const about = [
          stage && stageLabel(stage),
          step,
          repo && shortRepo(repo),
          elapsedMs >= 1000 && duration(elapsedMs),
        ];
        return (
          <li key={id} class="entry">
            <a href={reviewLink(id)}>{title?.trim() || id}</a>
            <span class="quiet">{about.filter(Boolean).join(" · ")}</span>
            {last_fault && (
              <span class="badge" data-tone="environment">
                Retried after {last_fault.code}
              </span>
            )}
          </li>
        );
      })}
    </ul>
  );
}

export function SlowFetches({ api, running }: { api: Api; running: Running[] }): VNode {
  const slow = running.filter(({ stage, elapsedMs }) => stage === "fetch" && elapsedMs >= SLOW_FETCH_MS);
  const hosts = slow.map(({ repo = "" }) => hostOf(repo));
  const fetched = running.filter(({ stage }) => stage && stage !== "fetch").map(({ id }) => id);
  return (
    <>
      {[...new Set(hosts)].map((host) => (
        <SlowHost
          key={host}
          api={api}
          host={host}
          fetched={fetched}
          oldestMs={slow[hosts.indexOf(host)]?.elapsedMs ?? 0}
        />
      ))}
    </>
  );
}

/** A host also holds up the reviews that wait in the queue for their turn to fetch from it. */
function SlowHost({
  api,
  host,
  fetched,
  oldestMs,
}: {
  api: Api;
  host: string;
  fetched: string[];
  oldestMs: number;
}): VNode {
  const filter = { state: "in_flight", q: host };
  const { data } = useLive(["held", host], (signal) => loadRows(api, filter, LIMITS.pageSize, signal));
  const held = data?.reviews.filter(({ id, repo = "" }) => hostOf(repo) === host && !fetched.includes(id)) ?? [];
  return (
    <p class="notice">
      <strong role="status">Fetching from {host} is slow.</strong>{" "}
      {held.length > 0 && `It holds up ${data?.next_cursor ? "at least " : ""}${counted(held.length, "review")}. `}
      One fetch has run for {duration(oldestMs)}, so the git host may be down.
    </p>
  );
}

/** A local repository stands for itself. */
function hostOf(repo: string): string {
  return (URL.canParse(repo) && new URL(repo).host) || (/^(?:[^@/]*@)?([^:/]+):(?!\/\/)/.exec(repo)?.[1] ?? repo);
}
