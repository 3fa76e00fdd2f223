/** By file, in milliseconds. */
export type Times = Map<string, number>;

/** Gives the slowest file that is left to the shard that has least. A file with no time counts as an average one. */
export function balance(files: readonly string[], count: number, times: Times): string[][] {
  const timeOf = estimatorOf(times);
  const shards = Array.from({ length: Math.min(count, files.length) }, () => ({ files: [] as string[], ms: 0 }));
  for (const file of files.toSorted((a, b) => timeOf(b) - timeOf(a))) {
    const least = shards.reduce((best, shard) => (shard.ms < best.ms ? shard : best));
    least.files.push(file);
    least.ms += timeOf(file);
  }
  return shards.map((shard) => shard.files);
}

/**
 * Few reports time each file, so a shard's time is shared among its files in proportion to their earlier times. A slow
 * file meets other neighbours in the next split, and stands out after a few reviews.
 */
export function learn(times: Times, shards: { files: string[]; durationMs: number }[]): Times {
  const timeOf = estimatorOf(times);
  return new Map(
    shards.flatMap(({ files, durationMs }) => {
      const expected = files.reduce((sum, file) => sum + timeOf(file), 0);
      return files.map((file) => [file, Math.max(1, Math.round((timeOf(file) * durationMs) / expected))] as const);
    }),
  );
}

function estimatorOf(times: Times): (file: string) => number {
  const mean = [...times.values()].reduce((sum, ms) => sum + ms, 0) / times.size || 1;
  return (file) => times.get(file) ?? mean;
}
