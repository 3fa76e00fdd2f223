import { needsSignoff, type ReviewSummary } from "@veto/core";
import type { VNode } from "preact";
import { ago, dateAndTime, duration, shortRef, shortRepo } from "../data/format.ts";
import { type Filter, listLink, reviewLink } from "../data/route.ts";
import { OWNER_WORDS } from "../data/words.ts";
import { OutcomeBadge } from "../parts/badges.tsx";
import { PullOfLabels } from "../parts/pull-link.tsx";

/** A link in a row adds to `filter`. */
export function Rows({ rows, filter = {} }: { rows: ReviewSummary[]; filter?: Filter }): VNode {
  return (
    <table class="rows">
      <thead>
        <tr>
          <th>Outcome</th>
          <th>Review</th>
          <th>Reasons</th>
          <th>Took</th>
          <th>Submitted</th>
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <Row key={row.id} row={row} filter={filter} />
        ))}
      </tbody>
    </table>
  );
}

function Row({ row, filter }: { row: ReviewSummary; filter: Filter }): VNode {
  const { id, title, kind, repo, head, ref, accepted_at, finished_at } = row;
  return (
    <tr>
      <td>
        <OutcomeBadge
          standing={row.outcome ?? (row.state === "queued" ? "queued" : "running")}
          label={needsSignoff(row) ? "Needs sign-off" : undefined}
        />
      </td>
      <td>
        <a class="subject" href={reviewLink(id)}>
          {title?.trim() || id}
        </a>
        <p class="quiet">
          <PullOfLabels labels={row.labels} />
          {[kind, repo && shortRepo(repo), ref, head && shortRef(head)].filter(Boolean).join(" · ")}
        </p>
      </td>
      <td>
        {row.reasons.map(({ code, owner }) => (
          <a
            key={code}
            class="keyed"
            data-tone={owner}
            title={OWNER_WORDS[owner]}
            href={listLink({ ...filter, reason: code })}
          >
            <code>{code}</code>
          </a>
        ))}
      </td>
      <td class="quiet">{finished_at && duration(Date.parse(finished_at) - Date.parse(accepted_at))}</td>
      <td class="quiet">
        <time dateTime={accepted_at} title={dateAndTime(accepted_at)}>
          {ago(accepted_at)}
        </time>
      </td>
    </tr>
  );
}

export function NoReviewsYet(): VNode {
  return (
    <div class="empty">
      <strong>No reviews yet</strong>
      <p>
        Send one with <code>veto submit task.yml</code>, and it will appear here.
      </p>
    </div>
  );
}
