import type { ReviewPage } from "@veto/core";
import type { Api } from "../data/api.ts";
import { type Filter, queryOf } from "../data/route.ts";

/** A rare filter would otherwise walk the whole history at every refresh. */
const MOST_REQUESTS = 5;

/** Up to `wanted` rows. The API may answer with a short page and a cursor, so it is asked until the page is full. */
export async function loadRows(api: Api, filter: Filter, wanted: number, signal: AbortSignal): Promise<ReviewPage> {
  const query = queryOf(filter);
  const page: ReviewPage = { reviews: [], next_cursor: null };
  for (let request = 0; request < MOST_REQUESTS && page.reviews.length < wanted; request++) {
    query.set("limit", String(wanted - page.reviews.length));
    const { reviews, next_cursor } = await api.reviews(query, signal);
    page.reviews.push(...reviews);
    page.next_cursor = next_cursor;
    if (next_cursor === null) break;
    query.set("cursor", next_cursor);
  }
  return page;
}
