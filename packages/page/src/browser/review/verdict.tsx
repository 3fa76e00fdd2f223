import { type Manifest, needsSignoff } from "@veto/core";
import type { ComponentChildren, VNode } from "preact";
import type { Api } from "../data/api.ts";
import { dateAndTime, duration, shortRepo } from "../data/format.ts";
import { reviewLink } from "../data/route.ts";
import { useScope } from "../data/use-live.ts";
import { OUTCOME_WORDS } from "../data/words.ts";
import { Action } from "../parts/action.tsx";
import type { Standing } from "../parts/badges.tsx";
import { Download } from "../parts/download.tsx";
import { Heading } from "../parts/heading.tsx";
import { subjectOf } from "./subject.ts";

export function Verdict({ api, manifest }: { api: Api; manifest: Manifest }): VNode {
  const { id, task, subject, run, outcome } = manifest;
  const maySubmit = useScope(api, "submit");
  const retry = async (): Promise<void> => location.assign(reviewLink((await api.retry(id)).id));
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
        <p class="quiet">{about.filter(Boolean).join(" · ")}</p>
      </div>
      <Banner
        standing={outcome}
        label={needsSignoff(manifest) ? "Needs sign-off" : undefined}
        meaning={meaningOf(manifest)}
      >
        {maySubmit && <Action run={retry}>Retry</Action>}
        <Download fileName={`${id}.dsse.json`} load={() => api.attestation(id)}>
          Download attestation
        </Download>
      </Banner>
    </>
  );
}

function meaningOf({ outcome, review, reasons }: Manifest): string {
  const blames = (owner: string): boolean => reasons.some((reason) => reason.owner === owner);
  if (outcome === "rejected" && blames("change")) {
    return review?.pass
      ? "The reviewer approved, but a check vetoed the change."
      : "A check failed because of the change.";
  }
  if (outcome === "rejected") return "It lacks the approval that it needs from a reviewer.";
  if (needsSignoff({ outcome, reasons }))
    return "The change alters what the tests promise. A maintainer has to read the items below.";
  if (outcome === "inconclusive") {
    return `It could not be judged. The fault lies with the ${blames("environment") ? "environment" : "repository"}.`;
  }
  return OUTCOME_WORDS[outcome].meaning;
}

export function Banner(props: {
  standing: Standing;
  label?: string;
  meaning: string;
  children?: ComponentChildren;
}): VNode {
  const { label, mark } = OUTCOME_WORDS[props.standing];
  return (
    <div class="banner" data-tone={props.standing}>
      <span class="mark" aria-hidden="true">
        {mark}
      </span>
      <p role="status">
        <strong>{props.label ?? label}</strong> {props.meaning}
      </p>
      {props.children}
    </div>
  );
}
