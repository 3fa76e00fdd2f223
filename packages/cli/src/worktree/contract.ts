import type { Blobs } from "@veto/core";
import type { LocalChecker } from "../reviews/local/checker.ts";
import type { Fields } from "../reviews/tasks/flags.ts";

/** A commit that may exist only in one checkout. */
export interface Unpushed {
  /** The top folder of the checkout. */
  root: string;
  head: string;
  title: string;
  base?: string | undefined;
}

/** Where a checkout's own commits are reviewed: on this machine, or on the fleet. */
export interface Venue extends Pick<LocalChecker, "admit" | "review" | "close"> {
  origin: "local" | "fleet";
  blobs: Pick<Blobs, "put">;
  taskFor(change: Unpushed): Promise<Fields>;
}
