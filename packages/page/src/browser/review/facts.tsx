import type { Manifest } from "@veto/core";
import type { VNode } from "preact";
import type { Api } from "../data/api.ts";
import { counted, duration, shortRepo } from "../data/format.ts";
import { listLink } from "../data/route.ts";
import { Card } from "../parts/card.tsx";
import { Download } from "../parts/download.tsx";
import { Fact, Hash } from "../parts/fact.tsx";
import { branchOf } from "./subject.ts";

const POLICY_FROM = { base: "from the base", task: "from the task", both: "from the base and the task" };

export function Facts({ manifest }: { manifest: Manifest }): VNode {
  const { id, subject, run, task, submitter, policy_source } = manifest;
  return (
    <Card title="Details">
      <dl class="facts">
        <Hash name="Id" value={id} />
        <Repository repo={subject.repo} />
        <Fact name="Branch">{branchOf(manifest, "head")}</Fact>
        <Hash name="Head" value={subject.head} />
        <Fact name="Base branch">{branchOf(manifest, "base")}</Fact>
        <Hash name="Base" value={subject.base} />
        {subject.merge_base !== subject.base && <Hash name="Merge base" value={subject.merge_base} />}
        {subject.merged && <Hash name="Merged tree" value={subject.tree} />}
        <Hash name="Patch" value={subject.patch_digest} />
        <Fact name="Policy">{policy_source && POLICY_FROM[policy_source]}</Fact>
        <Fact name="Submitter">{submitter}</Fact>
        <Fact name="Worker">{run.worker}</Fact>
        <Fact name="Sandbox">{run.sandbox === "none" ? <b>none: the commands ran unconfined</b> : run.sandbox}</Fact>
        <Fact name="Waited">{duration(Date.parse(run.started_at) - Date.parse(run.accepted_at))}</Fact>
        <Fact name="Ran">
          {duration(Date.parse(run.finished_at) - Date.parse(run.started_at))}
          {run.attempts > 1 && `, after ${counted(run.attempts - 1, "earlier attempt")}`}
        </Fact>
      </dl>
      <Labels labels={task.labels} />
    </Card>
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
        .filter(([key]) => key !== "title")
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
          <Download key={name} fileName={`${id}.${name}.txt`} load={() => api.blob(digest)}>
            <span aria-hidden="true">↓</span> {name}
          </Download>
        ))}
      </p>
    </Card>
  );
}
