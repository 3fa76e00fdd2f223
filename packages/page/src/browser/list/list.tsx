import type { VNode } from "preact";
import type { Api } from "../data/api.ts";
import { listLink } from "../data/route.ts";
import { useLive } from "../data/use-live.ts";
import { Heading } from "../parts/heading.tsx";
import { Loaded } from "../parts/loaded.tsx";
import { Filters, filterOf } from "./filters.tsx";
import { loadRows } from "./load-rows.ts";
import { NoReviewsYet, Rows } from "./rows.tsx";

const PAGE_ROWS = 50;
/** The menu offers the repositories of this many of the newest reviews, and of those on the screen. */
const ROWS_FOR_REPOS = 250;
const REPOS_REFRESH_MS = 60_000;

export function List({ api, query }: { api: Api; query: URLSearchParams }): VNode {
  const filter = filterOf(query);
  const cursor = query.get("cursor");
  const wanted = cursor ? { ...filter, cursor } : filter;
  const live = useLive(["list", listLink(wanted)], (signal) => loadRows(api, wanted, PAGE_ROWS, signal));
  const recent = useLive(
    ["recent"],
    (signal) => loadRows(api, {}, ROWS_FOR_REPOS, signal),
    () => REPOS_REFRESH_MS,
    // The rows come first.
    { enabled: live.data !== undefined },
  );
  const repos = [recent, live].flatMap(({ data }) => data?.reviews.flatMap(({ repo }) => repo ?? []) ?? []);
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
      <Filters filter={filter} repos={[...new Set(repos)].sort()} />
      <Loaded live={live}>
        {({ reviews }) => (
          <div class="card">{reviews.length > 0 ? <Rows rows={reviews} filter={filter} /> : nothing}</div>
        )}
      </Loaded>
      <nav class="pager" aria-label="Pages">
        {cursor && <a href={listLink(filter)}>Newest</a>}
        {older && <a href={listLink({ ...filter, cursor: older })}>Older</a>}
      </nav>
    </>
  );
}
