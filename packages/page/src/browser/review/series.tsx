import type { SeriesEntry, SeriesStanding, SeriesView } from "@veto/core";
import type { VNode } from "preact";
import { numberedAxis } from "../charts/axes.ts";
import { Chart } from "../charts/chart.tsx";
import type { Api } from "../data/api.ts";
import { counted } from "../data/format.ts";
import { listLink, reviewLink } from "../data/route.ts";
import { useLive } from "../data/use-live.ts";
import { OutcomeBadge } from "../parts/badges.tsx";
import { Card } from "../parts/card.tsx";
import { Loaded } from "../parts/loaded.tsx";

const REFRESH_MS = 10_000;
const ATTEMPTS_LISTED = 5;

/** The series as it stands now, which may be further on than when this review was signed. The plateau is the manifest's. */
export function SeriesScores({ api, standing, id }: { api: Api; standing: SeriesStanding; id: string }): VNode {
  const { name, plateau } = standing;
  const live = useLive(
    ["series", name],
    (signal) => api.series(name, signal),
    () => REFRESH_MS,
  );
  const all = <a href={listLink({ series: name })}>{live.data && counted(live.data.attempts.length, "attempt")}</a>;
  return (
    <Card title="Series" aside={live.data && all}>
      <p class="quiet">{name}</p>
      <Loaded live={live}>{(series) => <Attempts series={series} current={id} />}</Loaded>
      {plateau && (
        <p class="advice">
          <strong>Plateau</strong> By this review the score had stopped rising. Another try of the same kind is unlikely
          to help.
        </p>
      )}
    </Card>
  );
}

/** In the order in which they were made, as far as their records say, and with only the scores that a reviewer gave. */
function asMade(finished: SeriesEntry[]): SeriesEntry[] {
  const isNumbered = finished.every(({ sequence }) => sequence !== undefined);
  const timeOf = ({ accepted_at }: SeriesEntry): number => (accepted_at ? Date.parse(accepted_at) : 0);
  return finished
    .toSorted((a, b) => (isNumbered && (a.sequence ?? 0) - (b.sequence ?? 0)) || timeOf(a) - timeOf(b))
    .map((attempt) => (attempt.defaulted ? { ...attempt, score: null } : attempt));
}

function Attempts({ series, current }: { series: SeriesView; current: string }): VNode {
  const attempts = asMade(series.attempts).map((attempt, index) => ({ ...attempt, number: index + 1 }));
  const scored = attempts.flatMap(({ score, number }) => (score === null ? [] : [{ score, number }]));
  const numbers = scored.map(({ number }) => number);
  const scores = [{ name: "Score", tone: "accent", values: scored.map(({ score }) => score) }];
  const isCurrent = ({ id, signed_off = [] }: SeriesEntry): boolean => [id, ...signed_off].includes(current);
  const listed = attempts.filter((attempt) => isCurrent(attempt) || attempt.number > attempts.length - ATTEMPTS_LISTED);
  return (
    <>
      {scored.length > 0 && (
        <Chart
          label="Score by attempt"
          shape="line"
          axis={numberedAxis("Attempt", numbers)}
          series={scores}
          top={1}
          height={140}
        />
      )}
      <ol class="attempts">
        {listed.toReversed().map((attempt) => (
          <li key={attempt.id}>
            <a href={reviewLink(attempt.id)} aria-current={isCurrent(attempt) && "page"}>
              Attempt {attempt.number}
            </a>
            <OutcomeBadge standing={attempt.outcome} />
            <span>{attempt.score?.toFixed(2) ?? "no score"}</span>
          </li>
        ))}
      </ol>
    </>
  );
}
