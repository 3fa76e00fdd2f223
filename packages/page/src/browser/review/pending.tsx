import type { ReviewStatus } from "@veto/core";
import type { VNode } from "preact";
import type { Api } from "../data/api.ts";
import { ago, dateAndTime, elapsedSince, shortRef, shortRepo } from "../data/format.ts";
import { listLink } from "../data/route.ts";
import { useScope } from "../data/use-live.ts";
import { OUTCOME_WORDS, sideLabel, stageLabel } from "../data/words.ts";
import { Action } from "../parts/action.tsx";
import { Card } from "../parts/card.tsx";
import { Fact, Hash } from "../parts/fact.tsx";
import { Heading } from "../parts/heading.tsx";
import { PullOfLabels } from "../parts/pull-link.tsx";
import { Labels, Repository } from "./facts.tsx";
import { LiveLog } from "./log/live-log.tsx";
import { Banner } from "./verdict.tsx";

export function Pending({ api, status }: { api: Api; status: ReviewStatus }): VNode {
  const { id, state, title, stage, step, side, worker, started_at, attempt, last_fault, unconfirmed, summary } = status;
  const standing = state === "queued" ? "queued" : "running";
  const maySubmit = useScope(api, "submit");
  return (
    <>
      <div>
        <Heading text={title?.trim() || id} />
        <p class="quiet">
          <PullOfLabels labels={summary?.labels} />
          {[summary?.ref, summary?.repo && shortRepo(summary.repo)].filter(Boolean).join(" · ")}
        </p>
      </div>
      <Banner standing={standing} meaning={describe(status) ?? OUTCOME_WORDS[standing].meaning}>
        {maySubmit && <Action run={() => api.cancel(id)}>Cancel review</Action>}
      </Banner>
      <div class="review">
        <div>
          {unconfirmed && (
            <Card title="Not yet confirmed">
              <p>Veto has seen this failure, and runs it again before it blames the change.</p>
              <pre>{unconfirmed}</pre>
            </Card>
          )}
          {last_fault && (
            <Card title="Last fault" aside={ago(last_fault.at)}>
              <p>
                An earlier attempt ended with <code>{last_fault.code}</code>. This is no fault of the change.
              </p>
              <pre>{last_fault.message}</pre>
            </Card>
          )}
          <LiveLog api={api} id={id} />
        </div>
        <div>
          <Card title="Progress">
            <dl class="facts">
              <Fact name="Stage">{stage ? stageLabel(stage) : OUTCOME_WORDS[standing].label}</Fact>
              <Fact name="Step">{step && side ? `${step} on the ${sideLabel(side)}` : step}</Fact>
              <Fact name="Worker">{worker && <a href="#/workers">{worker}</a>}</Fact>
              <Fact name="Attempt">{attempt}</Fact>
              <Fact name="Running for">{started_at && elapsedSince(started_at)}</Fact>
            </dl>
          </Card>
          {summary && (
            <Card title="Details">
              <dl class="facts">
                <Hash name="Id" value={id} />
                <Repository repo={summary.repo} />
                <Fact name="Head">{summary.head && shortRef(summary.head)}</Fact>
                <Fact name="Series">
                  {summary.series && <a href={listLink({ series: summary.series })}>{summary.series}</a>}
                </Fact>
                <Fact name="Submitter">{summary.submitter}</Fact>
                <Fact name="Submitted">{dateAndTime(summary.accepted_at)}</Fact>
              </dl>
              <Labels labels={summary.labels} />
            </Card>
          )}
        </div>
      </div>
    </>
  );
}

function describe({ stage, needs_labels = [] }: ReviewStatus): string | undefined {
  if (needs_labels.length === 0) return stage && `${stageLabel(stage)}.`;
  const labels = `${needs_labels.length === 1 ? "label" : "labels"} ${needs_labels.join(", ")}`;
  return `Waiting for a worker with the ${labels}, as the policy asks. No other worker can take it.`;
}
