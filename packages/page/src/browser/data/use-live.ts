import { useQuery, useQueryClient } from "@tanstack/preact-query";
import type { Caller, Scope } from "@veto/core";
import { type Api, isRefusal } from "./api.ts";

const REFRESH_MS = 3000;

/** After a failure both can be set: the last good answer stays on the screen. */
export interface Live<T> {
  data?: T;
  error?: Error;
  loadedAtMs?: number;
}

type Load<T> = (signal: AbortSignal, previous: T | undefined) => Promise<T>;

/**
 * Loads, and loads again for as long as the tab is visible, whatever goes wrong. `nextInMs` answers false once the data
 * can no longer change. A view that is opened again shows its last data at once.
 */
export function useLive<T>(
  key: string[],
  load: Load<T>,
  nextInMs = (_data: T): number | false => REFRESH_MS,
  { enabled = true } = {},
): Live<T> {
  const cache = useQueryClient();
  const { data, failureReason, dataUpdatedAt } = useQuery<T>({
    queryKey: key,
    enabled,
    queryFn: ({ signal }) => load(signal, cache.getQueryData<T>(key)),
    refetchInterval: ({ state }) => state.data !== undefined && nextInMs(state.data),
    staleTime: ({ state }) => (state.data !== undefined && nextInMs(state.data) === false ? "static" : 0),
    retry: true,
    retryDelay: REFRESH_MS,
  });
  return { data, error: failureReason ?? undefined, loadedAtMs: dataUpdatedAt };
}

/** For what never changes, and may be large: it is let go with its view. A refusal is final. */
export function useOnce<T>(key: string[], load: Load<T>): Live<T> {
  const { data, failureReason } = useQuery<T>({
    queryKey: key,
    queryFn: ({ signal }) => load(signal, undefined),
    staleTime: "static",
    gcTime: 0,
    retry: (_count, error) => !isRefusal(error),
    retryDelay: REFRESH_MS,
  });
  return { data, error: failureReason ?? undefined };
}

export function useLiveCaller(api: Api): Live<Caller> {
  return useLive(
    ["me"],
    (signal) => api.me(signal),
    () => false,
  );
}

export function useCaller(api: Api): Caller | undefined {
  return useLiveCaller(api).data;
}

/** Undefined until the token's scopes are known. */
export function useScope(api: Api, scope: Scope): boolean | undefined {
  return useCaller(api)?.scopes.some((given) => given === scope || given === "admin");
}
