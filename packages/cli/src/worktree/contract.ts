import type { Blobs, Manifest, ReviewProgress, Task } from "@veto/core";
import type { Fields } from "../reviews/tasks/flags.ts";

/** A commit that may exist only in one checkout. */
export interface Unpushed {
  /** The top folder of the checkout. */
  root: string;
  head: string;
  title: string;
  base?: string | undefined;
}

export interface Watch {
  /** Stops the review, in place of SIGINT and SIGTERM. */
  signal?: AbortSignal;
  onProgress?: (progress: ReviewProgress) => void;
}

/** Where a checkout's own commits are reviewed: on this machine, or on the fleet. */
export interface Venue {
  origin: "local" | "fleet";
  blobs: Pick<Blobs, "put">;
  taskFor(change: Unpushed): Promise<Fields>;
  /** Throws InputError if the task cannot be reviewed here. */
  admit(task: Task): Promise<void>;
  review(task: Task, progressPrefix?: string, watch?: Watch): Promise<Manifest>;
  close(): Promise<void>;
}
