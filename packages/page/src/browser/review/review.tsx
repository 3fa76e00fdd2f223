import type { Manifest, ReviewStatus } from "@veto/core";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { type Api, isAbsent } from "../data/api.ts";
import { useLive } from "../data/use-live.ts";
import { Heading } from "../parts/heading.tsx";
import { Loaded } from "../parts/loaded.tsx";
import { Change, useChange } from "./change/change.tsx";
import { type Place, Places } from "./change/place-link.tsx";
import { Checks } from "./checks.tsx";
import { Evidence, Facts } from "./facts.tsx";
import { Finding } from "./finding.tsx";
import { Logs } from "./log/logs.tsx";
import { Overrides } from "./overrides.tsx";
import { Pending } from "./pending.tsx";
import { Reasons, Reply } from "./reasons.tsx";
import { SeriesScores } from "./series.tsx";
import { Asking, SequelNotice } from "./signoff/asking.tsx";
import { SignoffCards } from "./signoff/items.tsx";
import { Steps } from "./steps.tsx";
import { Mutants } from "./strength.tsx";
import { Coverage, Tests } from "./tests.tsx";
import { Verdict } from "./verdict.tsx";

/** The producer answers early only for a result, so this is also how soon other progress shows. */
const WAIT_S = 1;
const BETWEEN_WAITS_MS = 200;

export function Review({ api, id }: { api: Api; id: string }): VNode {
  const live = useLive<ReviewStatus>(
    ["review", id],
    (signal, previous) => api.review(id, previous ? WAIT_S : 0, signal),
    ({ manifest }) => !manifest && BETWEEN_WAITS_MS,
  );
  if (isAbsent(live.error)) {
    return (
      <div class="empty">
        <Heading text="There is no such review yet" />
        <p>
          Your tenant has none with the id <code>{id}</code>. If one is submitted, it will appear here. The link may
          also belong to another tenant.
        </p>
        <a href="#/reviews">All reviews</a>
      </div>
    );
  }
  return (
    <Loaded live={live}>
      {(status) =>
        status.manifest ? <Finished api={api} manifest={status.manifest} /> : <Pending api={api} status={status} />
      }
    </Loaded>
  );
}

function Finished({ api, manifest }: { api: Api; manifest: Manifest }): VNode {
  const { task, checks, tests, step_tests = {}, coverage, strength, series } = manifest;
  const change = useChange(api, manifest);
  const [target, show] = useState<Place>();
  return (
    <Places.Provider value={{ paths: change.data?.paths, show }}>
      <Asking api={api} manifest={manifest}>
        <Verdict api={api} manifest={manifest} />
        <SequelNotice />
        <Overrides manifest={manifest} />
        <div class="review">
          <div>
            <SignoffCards api={api} manifest={manifest} />
            <Reasons manifest={manifest} />
            {task.kind === "finding" && <Finding finding={task.finding} reproduction={manifest.reproduction} />}
            {tests && <Tests tests={tests} />}
            {Object.entries(step_tests).map(([step, summary]) => (
              <Tests key={step} step={step} tests={summary} />
            ))}
            {strength && strength.mutants > 0 && <Mutants strength={strength} />}
            {coverage && <Coverage coverage={coverage} />}
            <Change api={api} live={change} manifest={manifest} target={target} />
            {checks.length > 0 && <Checks checks={checks} />}
            <Steps manifest={manifest} />
            <Logs api={api} manifest={manifest} />
          </div>
          <div>
            <Reply manifest={manifest} />
            {series && <SeriesScores api={api} standing={series} id={manifest.id} />}
            <Facts manifest={manifest} />
            <Evidence api={api} manifest={manifest} />
          </div>
        </div>
      </Asking>
    </Places.Provider>
  );
}
