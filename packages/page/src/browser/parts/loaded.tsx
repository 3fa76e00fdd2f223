import type { ComponentChildren, VNode } from "preact";
import { isRefusal } from "../data/api.ts";
import { dateAndTime } from "../data/format.ts";
import type { Live } from "../data/use-live.ts";

/** Shows data that is loading, failed, stale or there. */
export function Loaded<T>({ live, children }: { live: Live<T>; children(data: T): ComponentChildren }): VNode {
  const { data, error, loadedAtMs } = live;
  return (
    <>
      {error && (
        <p class="notice outage" role="alert">
          <strong>{data === undefined ? "Could not load this." : "This may be out of date."}</strong>{" "}
          <span>{error.message}</span>{" "}
          <span class="quiet">
            {loadedAtMs ? `Last updated ${dateAndTime(new Date(loadedAtMs))}. ` : ""}
            {!isRefusal(error) && "Trying again…"}
          </span>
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
