import type { ComponentChildren, VNode } from "preact";
import { isPassing, type Live } from "../data/use-live.ts";

/** Shows data that is loading, failed, stale or there. */
export function Loaded<T>({ live, children }: { live: Live<T>; children(data: T): ComponentChildren }): VNode {
  const { data, error } = live;
  return (
    <>
      {error && (
        <p class="notice" role="alert">
          <strong>{data === undefined ? "Could not load this." : "This may be out of date."}</strong>{" "}
          <span>{error.message}</span> {isPassing(error) && <span class="quiet">Trying again…</span>}
        </p>
      )}
      {data !== undefined && children(data)}
      {data === undefined && !error && (
        <p class="loading" role="status">
          Loading…
        </p>
      )}
    </>
  );
}
