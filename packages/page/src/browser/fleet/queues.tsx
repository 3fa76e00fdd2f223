import type { Freeze, MergeQueue } from "@veto/core";
import type { VNode } from "preact";
import type { Api } from "../data/api.ts";
import { ago, count, shortRef } from "../data/format.ts";
import { reviewLink } from "../data/route.ts";
import { useLive } from "../data/use-live.ts";
import { Card } from "../parts/card.tsx";
import { Heading } from "../parts/heading.tsx";
import { Loaded } from "../parts/loaded.tsx";
import { PullLink } from "../parts/pull-link.tsx";

const STATES = {
  waiting: { tone: "queued", label: "Waiting" },
  testing: { tone: "running", label: "Testing" },
  passed: { tone: "passed", label: "Passed" },
  failed: { tone: "rejected", label: "Failed" },
  landing: { tone: "approved", label: "Landing" },
};

export function MergeQueues({ api }: { api: Api }): VNode {
  const live = useLive(["queues"], (signal) => api.mergeQueues(signal));
  return (
    <>
      <Heading text="Merge queues" />
      {live.data?.freezes.map((freeze, index) => (
        <Frozen key={index} freeze={freeze} />
      ))}
      <Loaded live={live}>
        {({ queues }) =>
          queues.length === 0 ? (
            <div class="card empty">
              <strong>No pull request is waiting to merge</strong>
              <p>
                A maintainer adds one by commenting <code>/veto merge</code> on it.
              </p>
            </div>
          ) : (
            queues.map((queue) => <Queue key={[queue.forge, queue.repository, queue.branch].join()} queue={queue} />)
          )
        }
      </Loaded>
    </>
  );
}

function Queue({ queue: { forge, repository, branch, window, entries } }: { queue: MergeQueue }): VNode {
  const about = `${forge} · ${count(entries.length)} queued · up to ${window} tested at once`;
  return (
    <Card title={`${repository} into ${branch}`} aside={about}>
      <ol class="items">
        {entries.map(({ number, head, by, queued_at, state, review, url, title, waits_for }) => (
          <li key={number} class="entry">
            <span class="badge" data-tone={STATES[state].tone}>
              {STATES[state].label}
            </span>
            <b>
              <PullLink url={url}>#{number}</PullLink>
            </b>
            {title && <span>{title}</span>}
            <span class="quiet">
              {shortRef(head)} · queued by {by} {ago(queued_at)}
              {waits_for && ` · ${waits_for}`}
            </span>
            {review && (
              <a href={reviewLink(review)} aria-label={`Review of #${number}`}>
                Review
              </a>
            )}
          </li>
        ))}
      </ol>
    </Card>
  );
}

function Frozen({ freeze: { repository, branch, by, why, at } }: { freeze: Freeze }): VNode {
  return (
    <p class="notice">
      <strong>
        Nothing lands {branch ? `on ${branch} ` : ""}in {repository}.
      </strong>{" "}
      {by} froze it {ago(at)}
      {why ? `: ${why}` : "."}
    </p>
  );
}
