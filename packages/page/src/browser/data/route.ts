import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { restoreScroll, watchScroll } from "./scroll.ts";

const VIEWS = {
  "": "home",
  inbox: "inbox",
  overview: "overview",
  reviews: "list",
  queues: "queues",
  flaky: "flaky",
  workers: "workers",
} as const;

export type Route =
  | { view: (typeof VIEWS)[keyof typeof VIEWS]; query: URLSearchParams }
  | { view: "review"; id: string }
  | { view: "unknown" };

/** The list's parameters. Only `label` has several values. */
export type Filter = Record<string, string | string[]>;

export function reviewLink(id: string): string {
  return `#/reviews/${encodeURIComponent(id)}`;
}

export function openReview({ id }: { id: string }): void {
  location.assign(reviewLink(id));
}

export function queryOf(filter: Filter): URLSearchParams {
  const pairs = Object.entries(filter).flatMap(([name, values]) => [values].flat().map((value) => [name, value]));
  return new URLSearchParams(pairs.filter(([, value]) => value !== ""));
}

export function listLink(filter: Filter = {}): string {
  const query = String(queryOf(filter));
  return query ? `#/reviews?${query}` : "#/reviews";
}

/** The route is in the fragment, so that it outlasts signing in and the producer serves one file for all of them. */
export function useRoute(): Route {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const follow = (): void => setHash(location.hash);
    follow();
    const stopWatching = watchScroll();
    addEventListener("hashchange", follow);
    return () => {
      stopWatching();
      removeEventListener("hashchange", follow);
    };
  }, []);
  useLayoutEffect(restoreScroll, [hash]);
  return parseRoute(hash);
}

function parseRoute(hash: string): Route {
  const [, path = "", search = ""] = /^#?\/?([^?]*)\??(.*)$/s.exec(hash) ?? [];
  const view = new Map(Object.entries(VIEWS)).get(path.replace(/\/$/, ""));
  if (view) return { view, query: new URLSearchParams(search) };
  if (!path.startsWith("reviews/")) return { view: "unknown" };
  try {
    return { view: "review", id: decodeURIComponent(path.slice("reviews/".length)) };
  } catch {
    return { view: "unknown" };
  }
}
