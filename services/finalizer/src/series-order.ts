import type { Entry } from "@veto/fleet";

/** Returns a function that holds a batch back until earlier ones of the same series are stored, so attempts keep their order. */
export function createSeriesOrder(): <Result>(entries: Entry[], work: () => Promise<Result>) => Promise<Result> {
  const latest = new Map<string, Promise<unknown>>();
  return async (entries, work) => {
    const keys = entries.flatMap(({ assignment: { tenant, task } }) =>
      task.series === undefined ? [] : `${tenant}:${task.series}`,
    );
    const result = Promise.allSettled(keys.map((key) => latest.get(key))).then(work);
    for (const key of keys) latest.set(key, result);
    try {
      return await result;
    } finally {
      for (const key of keys) if (latest.get(key) === result) latest.delete(key);
    }
  };
}
