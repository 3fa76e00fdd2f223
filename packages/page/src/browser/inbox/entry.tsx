import { accountLine, type Receipt, type ReviewSummary } from "@veto/core";
import type { VNode } from "preact";
import type { Api } from "../data/api.ts";
import { ago, counted, dateAndTime, shortRepo } from "../data/format.ts";
import { reviewLink } from "../data/route.ts";
import { useOnce } from "../data/use-live.ts";
import { Loaded } from "../parts/loaded.tsx";
import { PullOfLabels } from "../parts/pull-link.tsx";
import { Overrides } from "../review/overrides.tsx";
import { Asking, SequelNotice } from "../review/signoff/asking.tsx";
import { AskedItems } from "../review/signoff/items.tsx";

interface Props {
  api: Api;
  row: ReviewSummary;
  isOpen: boolean;
  onOpen(): void;
  onSigned(next: Receipt): void;
}

export const titleOfRow = ({ title, ref, id }: ReviewSummary): string => title?.trim() || ref || id;

export function Entry({ api, row, isOpen, onOpen, onSigned }: Props): VNode {
  const { id, repo, labels, submitter, accepted_at, asks } = row;
  const { items = 0, first = [], lines } = asks ?? {};
  const named = first.map(({ kind, name }) => `${kind} ${name}`).join(" · ");
  return (
    <li class="card" aria-current={isOpen}>
      <header>
        <div>
          <h2>
            <button type="button" aria-expanded={isOpen} onClick={onOpen}>
              {titleOfRow(row)}
            </button>
          </h2>
          <p class="quiet">
            {repo && `${shortRepo(repo)} `}
            {labels?.forge ? <PullOfLabels labels={labels} /> : `from ${submitter} · `}
            <time dateTime={accepted_at} title={dateAndTime(accepted_at)}>
              {ago(accepted_at)}
            </time>
          </p>
        </div>
        <span class="badge" data-tone="inconclusive">
          {counted(items, "item")}
          {lines ? ` · ${counted(lines, "line")} to read` : ""}
        </span>
      </header>
      {isOpen ? (
        <Questions api={api} id={id} onSigned={onSigned} />
      ) : (
        <p class="quiet named-items">{items > first.length ? `${named} · and ${items - first.length} more` : named}</p>
      )}
    </li>
  );
}

function Questions({ api, id, onSigned }: Pick<Props, "api" | "onSigned"> & { id: string }): VNode {
  const live = useOnce(["asked", id], (signal) => api.review(id, 0, signal));
  return (
    <Loaded live={live}>
      {({ manifest }) =>
        manifest && (
          <Asking api={api} manifest={manifest}>
            <p>
              {manifest.account && `${accountLine(manifest.account)}. `}
              <a href={reviewLink(id)}>Open the whole review</a>
            </p>
            <SequelNotice />
            <Overrides manifest={manifest} />
            <AskedItems api={api} manifest={manifest} onSigned={onSigned} />
          </Asking>
        )
      }
    </Loaded>
  );
}
