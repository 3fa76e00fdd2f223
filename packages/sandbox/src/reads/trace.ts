/** Each kind takes in the ones before it. */
export const USES = ["looked", "measured", "opened", "moved"] as const;

/** What one process did with one path. Times are positions in the trace. */
export interface Touch {
  /** `looked` asks only whether something is there, and `measured` for its size too. `moved` takes in a folder's files. */
  use: (typeof USES)[number];
  /** When the process touched it, in order. */
  times: number[];
  /** When it first opened it, which may be long after it asked for its size. */
  openedAt?: number | undefined;
  wrote: boolean;
  /** When the process listed this folder. */
  listedAt: number[];
}

export interface TracedProcess {
  parent: TracedProcess | undefined;
  /** Of the last program that it started. Empty if it is still a copy of its parent. */
  args: string[];
  /** Its working folder when it started that program. */
  folder: string;
  startedAt: number;
  endedAt: number;
  /** A path in the tree is relative to its root, which is "". One in a temporary or the home folder is absolute. */
  touched: Map<string, Touch>;
}

/** What the processes of a command did with files, parents first. Every link on the way to a file is touched too. */
export interface Trace {
  processes: TracedProcess[];
  /** A process tried to rename a folder of a lower layer, which an overlay refuses. */
  couldNotRename: boolean;
  /** A process tried to debug another, which it cannot do while it is watched. */
  couldNotDebug: boolean;
}

/** The trace may lack something that the command read. */
export class TraceIncomplete extends Error {
  override name = "TraceIncomplete";
}

export function addTouch(touched: Map<string, Touch>, path: string, touch: Touch): void {
  const known = touched.get(path);
  if (!known) return void touched.set(path, { ...touch, times: [...touch.times], listedAt: [...touch.listedAt] });
  if (USES.indexOf(touch.use) > USES.indexOf(known.use)) known.use = touch.use;
  const isInOrder = (known.times.at(-1) ?? 0) <= (touch.times[0] ?? 0);
  for (const at of touch.times) known.times.push(at);
  if (!isInOrder) known.times.sort((one, other) => one - other);
  if (touch.openedAt !== undefined) known.openedAt = Math.min(touch.openedAt, known.openedAt ?? touch.openedAt);
  known.wrote ||= touch.wrote;
  for (const at of touch.listedAt) known.listedAt.push(at);
}
