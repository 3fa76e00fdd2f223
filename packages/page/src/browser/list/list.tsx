import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { Api } from "../data/api.ts";
import { listLink } from "../data/route.ts";
import { useLive } from "../data/use-live.ts";
import { Heading } from "../parts/heading.tsx";
import { Loaded } from "../parts/loaded.tsx";
import { Filters, filterOf } from "./filters.tsx";
import { loadRows } from "./load-rows.ts";
import { NoReviewsYet, Rows } from "./rows.tsx";

const PAGE_ROWS = 50;
const REPOS_REFRESH_MS = 60_000;

export function List({ api, query }: { api: Api; query: URLSearchParams }): VNode {
  const filter = filterOf(query);
  const cursor = query.get("cursor");
  const wanted = cursor ? { ...filter, cursor } : filter;
  const live = useLive(["list", listLink(wanted)], (signal) => loadRows(api, wanted, PAGE_ROWS, signal));
  const known = useLive(
    ["repositories"],
    (signal) => api.repositories(signal),
    () => REPOS_REFRESH_MS,
  );
  // One whose first review is still in flight is only on the screen.
  const repos = [...(known.data ?? []), ...(live.data?.reviews.flatMap(({ repo }) => repo ?? []) ?? [])];
  const results = useRef<HTMLDivElement>(null);
  const shownCursor = useRef(cursor);
  // The link that was followed is gone or out of sight, so the keyboard goes on from the top of the rows.
  useEffect(() => {
    const isLost = cursor !== shownCursor.current && document.activeElement?.closest(".pager") !== null;
    if (isLost || document.activeElement === document.body) results.current?.focus({ preventScroll: true });
    shownCursor.current = cursor;
  }, [listLink(wanted)]);
  const older = live.data?.next_cursor;
  const nothing =
    Object.keys(wanted).length === 0 ? (
      <NoReviewsYet />
    ) : (
      <p class="empty">{older ? "None of the recent reviews match. Older ones may." : "No reviews match."}</p>
    );
  return (
    <>
      <Heading text="Reviews" />
      <Filters filter={filter} repos={repos} />
      <div class="results" ref={results} tabIndex={-1}>
        <Loaded live={live}>
          {({ reviews }) => (
            <div class="card">{reviews.length > 0 ? <Rows rows={reviews} filter={filter} /> : nothing}</div>
          )}
        </Loaded>
      </div>
      <nav class="pager" aria-label="Pages">
        {cursor && <a href={listLink(filter)}>Newest</a>}
        {older && <a href={listLink({ ...filter, cursor: older })}>Older</a>}
      </nav>
    </>
  );
}
