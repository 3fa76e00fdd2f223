import { useEffect, useState } from "preact/hooks";

export type Route =
  { view: "overview" | "list"; query: URLSearchParams } | { view: "review"; id: string } | { view: "unknown" };

export function reviewLink(id: string): string {
  return `#/reviews/${encodeURIComponent(id)}`;
}

export function listLink(filter: Record<string, string> = {}): string {
  const query = String(new URLSearchParams(Object.entries(filter).filter(([, value]) => value !== "")));
  return query ? `#/reviews?${query}` : "#/reviews";
}

/** The route is in the fragment, so that it outlasts signing in and the producer serves one file for all of them. */
export function useRoute(): Route {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const follow = (): void => setHash(location.hash);
    follow();
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  return parseRoute(hash);
}

function parseRoute(hash: string): Route {
  const [, path = "", search = ""] = /^#?\/?([^?]*)\??(.*)$/s.exec(hash) ?? [];
  const query = new URLSearchParams(search);
  if (path === "") return { view: "overview", query };
  if (path === "reviews" || path === "reviews/") return { view: "list", query };
  if (!path.startsWith("reviews/")) return { view: "unknown" };
  try {
    return { view: "review", id: decodeURIComponent(path.slice("reviews/".length)) };
  } catch {
    return { view: "unknown" };
  }
}
