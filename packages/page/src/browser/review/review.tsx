import type { Manifest, ReviewStatus } from "@veto/core";
import type { VNode } from "preact";
import { type Api, ApiError } from "../data/api.ts";
import { useLive } from "../data/use-live.ts";
import { Heading } from "../parts/heading.tsx";
import { Loaded } from "../parts/loaded.tsx";
import { Checks } from "./checks.tsx";
import { Evidence, Facts } from "./facts.tsx";
import { Finding } from "./finding.tsx";
import { Logs } from "./logs.tsx";
import { Reasons, Reply } from "./reasons.tsx";
import { SeriesScores } from "./series.tsx";
import { Signoff } from "./signoff.tsx";
import { Mutants } from "./strength.tsx";
import { Coverage, Tests } from "./tests.tsx";
import { Pending, Verdict } from "./verdict.tsx";

/** The producer answers early only for a result, so this is also how soon "queued" turns into "running". */
const WAIT_S = 3;
const BETWEEN_WAITS_MS = 200;

export function Review({ api, id }: { api: Api; id: string }): VNode {
  const live = useLive<ReviewStatus>(id, {
    load: (signal, previous) => api.review(id, previous ? WAIT_S : 0, signal),
    nextInMs: ({ manifest }) => (manifest ? null : BETWEEN_WAITS_MS),
  });
  if (live.error instanceof ApiError && live.error.status === 404) {
    return (
      <div class="empty">
        <Heading text="There is no such review" />
        <p>
          Your tenant has none with the id <code>{id}</code>. It may belong to another tenant.
        </p>
        <a href="#/reviews">All reviews</a>
      </div>
    );
  }
  return (
    <Loaded live={live}>
      {({ state, manifest }) =>
        manifest ? <Finished api={api} manifest={manifest} /> : <Pending id={id} state={state} />
      }
    </Loaded>
  );
}

function Finished({ api, manifest }: { api: Api; manifest: Manifest }): VNode {
  const { task, checks, tests, step_tests = {}, coverage, strength, review, series } = manifest;
  return (
    <>
      <Verdict api={api} manifest={manifest} />
      <div class="review">
        <div>
          <Signoff manifest={manifest} />
          <Reasons manifest={manifest} />
          {task.kind === "finding" && <Finding finding={task.finding} reproduction={manifest.reproduction} />}
          {tests && <Tests tests={tests} />}
          {Object.entries(step_tests).map(([step, summary]) => (
            <Tests key={step} step={step} tests={summary} />
          ))}
          {strength && strength.mutants > 0 && <Mutants strength={strength} />}
          {coverage && <Coverage coverage={coverage} />}
          {checks.length > 0 && <Checks checks={checks} />}
          <Logs api={api} manifest={manifest} />
        </div>
        <div>
          {review && <Reply review={review} />}
          {series && <SeriesScores api={api} name={series.name} id={manifest.id} />}
          <Facts manifest={manifest} />
          <Evidence api={api} manifest={manifest} />
        </div>
      </div>
    </>
  );
}
