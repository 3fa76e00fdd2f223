import { accountLine, type Manifest, meaningOf, needsSignoff } from "@veto/core";
import type { ComponentChildren, VNode } from "preact";
import type { Api } from "../data/api.ts";
import { dateAndTime, duration, shortRepo } from "../data/format.ts";
import { openReview } from "../data/route.ts";
import { useScope } from "../data/use-live.ts";
import { OUTCOME_WORDS } from "../data/words.ts";
import { Action } from "../parts/action.tsx";
import type { Standing } from "../parts/badges.tsx";
import { Download } from "../parts/download.tsx";
import { Heading } from "../parts/heading.tsx";
import { PullOfLabels } from "../parts/pull-link.tsx";
import { aheadInQueue, subjectOf } from "./subject.ts";

export function Verdict({ api, manifest }: { api: Api; manifest: Manifest }): VNode {
  const { id, task, subject, run, outcome } = manifest;
  const maySubmit = useScope(api, "submit");
  const title = task.kind === "finding" ? task.finding.title : task.labels?.title;
  const about = [
    subjectOf(manifest),
    subject.repo && shortRepo(subject.repo),
    dateAndTime(run.finished_at),
    `took ${duration(Date.parse(run.finished_at) - Date.parse(run.accepted_at))}`,
  ];
  return (
    <>
      <div>
        <Heading text={title?.trim() || id} />
        <p class="quiet">
          <PullOfLabels labels={task.labels} />
          {about.filter(Boolean).join(" · ")}
        </p>
      </div>
      <Banner
        standing={outcome}
        label={needsSignoff(manifest) ? "Needs sign-off" : undefined}
        lead={manifest.account && accountLine(manifest.account)}
        meaning={explain(manifest)}
      >
        {maySubmit && <Action run={() => api.retry(id).then(openReview)}>Retry</Action>}
        <Download fileName={`${id}.dsse.json`} load={() => api.attestation(id)}>
          Download attestation
        </Download>
      </Banner>
    </>
  );
}

function explain(manifest: Manifest): string | undefined {
  const { outcome, review, reasons } = manifest;
  if (outcome === "passed" || outcome === "approved") return meaningOf(manifest);
  const ahead = aheadInQueue(manifest);
  if (ahead && outcome === "inconclusive" && reasons.some(({ code }) => code === "base_broken")) {
    return `It could not be judged on top of ${ahead} in the merge queue. The branch itself may be healthy.`;
  }
  const blames = (owner: string): boolean => reasons.some((reason) => reason.owner === owner);
  if (outcome === "rejected" && blames("change")) {
    return review?.pass
      ? "The reviewer approved, but a check vetoed the change."
      : "A check failed because of the change.";
  }
  if (outcome === "rejected") return "It lacks the approval that it needs from a reviewer.";
  if (needsSignoff({ outcome, reasons }))
    return "Veto cannot tell whether these edits are intended. A maintainer has to read the items below.";
  if (outcome === "inconclusive") {
    return `It could not be judged. The fault lies with the ${blames("environment") ? "environment" : "repository"}.`;
  }
  return OUTCOME_WORDS[outcome].meaning;
}

export function Banner(props: {
  standing: Standing;
  label?: string;
  /** What was checked, in figures. */
  lead?: string | undefined;
  meaning: string | undefined;
  children?: ComponentChildren;
}): VNode {
  const { label, mark } = OUTCOME_WORDS[props.standing];
  return (
    <div class="banner" data-tone={props.standing}>
      <span class="mark" aria-hidden="true">
        {mark}
      </span>
      <p role="status">
        <strong>{props.label ?? label}</strong> {props.lead && <b class="lead">{props.lead} </b>}
        {props.meaning}
      </p>
      {props.children}
    </div>
  );
}
