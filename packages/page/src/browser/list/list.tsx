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

export function List({ api, query }: { api: Api; query: URLSearchParams }): VNode {
  const filter = filterOf(query);
  const cursor = query.get("cursor");
  const wanted = cursor ? { ...filter, cursor } : filter;
  const live = useLive(listLink(wanted), { load: (signal) => loadRows(api, wanted, PAGE_ROWS, signal) });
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
      <Filters filter={filter} />
      <Loaded live={live}>
        {({ reviews }) => <div class="card">{reviews.length > 0 ? <Rows rows={reviews} /> : nothing}</div>}
      </Loaded>
      <nav class="pager" aria-label="Pages">
        {cursor && <a href={listLink(filter)}>Newest</a>}
        {older && <a href={listLink({ ...filter, cursor: older })}>Older</a>}
      </nav>
    </>
  );
}
