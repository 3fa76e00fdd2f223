import { useEffect, useState } from "preact/hooks";
import { ApiError } from "./api.ts";

const REFRESH_MS = 3000;

/** After a failure both can be set: the last good answer stays on the screen. */
export interface Live<T> {
  data?: T;
  error?: Error;
}

export interface Source<T> {
  load(signal: AbortSignal, previous: T | undefined): Promise<T>;
  /** How long until the next load, or null once the data can no longer change. */
  nextInMs?(data: T): number | null;
}

export const LOAD_ONCE = (): null => null;

/** Loads, and loads again for as long as the tab is visible. A new `key` starts afresh. */
export function useLive<T>(key: string, source: Source<T>): Live<T> {
  const [state, setState] = useState<Live<T> & { key?: string }>({});
  useEffect(() => {
    const stop = new AbortController();
    void follow(source, stop.signal, (live) => setState({ ...live, key }));
    return () => stop.abort();
  }, [key]);
  return state.key === key ? state : {};
}

/** Whether asking again could help. */
export function isPassing(error: Error): boolean {
  return !(error instanceof ApiError) || error.status === 0 || error.status === 429 || error.status >= 500;
}

async function follow<T>(source: Source<T>, signal: AbortSignal, show: (live: Live<T>) => void): Promise<void> {
  let live: Live<T> = {};
  while (!signal.aborted) {
    let delayMs: number | null;
    try {
      const data = await source.load(signal, live.data);
      live = { data };
      delayMs = source.nextInMs ? source.nextInMs(data) : REFRESH_MS;
    } catch (thrown) {
      const error = thrown instanceof Error ? thrown : new Error(String(thrown));
      live = { data: live.data, error };
      delayMs = isPassing(error) ? REFRESH_MS : null;
    }
    if (!signal.aborted) show(live);
    if (delayMs === null) return;
    await new Promise((resolve) => setTimeout(resolve, delayMs));
    if (document.hidden) {
      await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
    }
  }
}
