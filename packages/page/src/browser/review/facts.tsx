import type { Manifest } from "@veto/core";
import type { VNode } from "preact";
import type { Api } from "../data/api.ts";
import { counted, duration, shortRepo } from "../data/format.ts";
import { listLink, reviewLink } from "../data/route.ts";
import { Card } from "../parts/card.tsx";
import { Download } from "../parts/download.tsx";
import { Fact, Hash } from "../parts/fact.tsx";
import { aheadInQueue, branches, headCommit } from "./subject.ts";

const POLICY_FROM = { base: "from the base", task: "from the task", both: "from the base and the task" };

export function Facts({ manifest }: { manifest: Manifest }): VNode {
  const { id, subject, run, task, submitter, policy_source } = manifest;
  const names = branches(manifest);
  return (
    <Card title="Details">
      <dl class="facts">
        <Hash name="Id" value={id} />
        <Repository repo={subject.repo} />
        <Fact name="Branch">{names.head}</Fact>
        <Hash name="Head" value={headCommit(manifest)} />
        <Fact name="Base branch">{names.base}</Fact>
        <Hash name="Base" value={subject.base} />
        <Fact name="Built after">{aheadInQueue(manifest)}</Fact>
        {subject.merge_base !== subject.base && <Hash name="Merge base" value={subject.merge_base} />}
        {subject.merged && <Hash name="Merged tree" value={subject.tree} />}
        <Hash name="Patch" value={subject.patch_digest} />
        <Fact name="Policy">{policy_source && POLICY_FROM[policy_source]}</Fact>
        <Fact name="Submitter">{submitter}</Fact>
        <Fact name="Follows">{task.follows && <a href={reviewLink(task.follows)}>the review that asked</a>}</Fact>
        <RunFacts run={run} isCancelled={manifest.outcome === "cancelled"} />
      </dl>
      <Labels labels={task.labels} />
    </Card>
  );
}

/** A cancelled review records no sandbox, and no start unless a worker was stopped. */
function RunFacts({ run, isCancelled }: { run: Manifest["run"]; isCancelled: boolean }): VNode {
  const ranMs = Date.parse(run.finished_at) - Date.parse(run.started_at);
  if (isCancelled && ranMs === 0)
    return <Fact name="Ran">{run.worker === "none" && run.attempts === 0 && "It never started"}</Fact>;
  const sandbox = run.sandbox === "none" ? <b>none: the commands ran unconfined</b> : run.sandbox;
  return (
    <>
      <Fact name="Worker">{run.worker}</Fact>
      <Fact name="Sandbox">{!isCancelled && sandbox}</Fact>
      <Fact name="Waited">{duration(Date.parse(run.started_at) - Date.parse(run.accepted_at))}</Fact>
      <Fact name="Ran">
        {duration(ranMs)}
        {isCancelled && ", until it was cancelled"}
        {run.attempts > 1 && `, after ${counted(run.attempts - 1, "earlier attempt")}`}
      </Fact>
    </>
  );
}

export function Repository({ repo }: { repo: string | undefined }): VNode {
  return (
    <Fact name="Repository">
      {repo && (
        <a href={listLink({ repo })} title={repo}>
          {shortRepo(repo)}
        </a>
      )}
    </Fact>
  );
}

export function Labels({ labels = {} }: { labels: Record<string, string> | undefined }): VNode {
  return (
    <p class="chips">
      {Object.entries(labels)
        .filter(([key]) => key !== "title" && !(labels.forge && key === "url"))
        .map(([key, value]) => (
          <a key={key} class="chip" href={listLink({ label: `${key}=${value}` })}>
            {key}: {value}
          </a>
        ))}
    </p>
  );
}

export function Evidence({ api, manifest }: { api: Api; manifest: Manifest }): VNode {
  const { id, artifacts, policy, policy_digest, verdict_digest } = manifest;
  return (
    <Card title="Evidence">
      <dl class="facts">
        <Hash name="Verdict" value={verdict_digest} />
        <Hash name="Policy" value={policy_digest} />
      </dl>
      {policy && (
        <details>
          <summary>The policy as applied</summary>
          <pre>{JSON.stringify(policy, null, 2)}</pre>
        </details>
      )}
      <p class="chips">
        {Object.entries(artifacts).map(([name, digest]) => (
          <Download key={name} fileName={`${id}.${name}.txt`} load={() => api.blob(id, digest)}>
            <span aria-hidden="true">↓</span> {name}
          </Download>
        ))}
      </p>
    </Card>
  );
}
