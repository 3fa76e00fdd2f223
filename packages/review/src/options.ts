import type {
  Assignment,
  Blobs,
  CacheName,
  Limits,
  Report,
  ResolvedCommits,
  SecretReading,
  SignoffRecords,
  Stage,
  Subject,
} from "@veto/core";
import type { SandboxDriver } from "@veto/sandbox";
import type { Order } from "./shards/order.ts";

export interface CheckerOptions {
  /** Holds the caches. Several processes may share it, and anything in it may be deleted at any moment. */
  cacheFolder: string;
  /** The least recently used entries go once the caches pass this size. Default: 20 GB. */
  cacheBytes?: number;
  /** Called when a command first has to run. It may throw a `sandbox_unavailable` Fault. */
  sandbox: () => Promise<SandboxDriver>;
  /** The name in `run.worker`. */
  worker: string;
  /** The host's variables, for git and its credentials. */
  env: NodeJS.ProcessEnv;
  /** The operator's ceilings on a policy's limits, and on both of its timeouts. */
  caps?: Partial<Limits> & { timeout_s?: number };
  /** If set, `bootstrap.network: true` is `policy_invalid`, and this says why. */
  networkRefusal?: string;
  /** The prefixes of the images that may be pulled. Default: any may. */
  allowedImages?: string[] | undefined;
  /** The worker's labels. A policy that asks for another ends the review with `no_worker`, before anything runs. */
  labels?: string[];
  onCache?: (cache: CacheName, hit: boolean) => void;
}

export interface ReviewOptions {
  /** The tenant's blobs. An error from them is not the review's business, and is thrown as it is. */
  blobs: Blobs;
  /** Stops git and the sandbox. The review then throws the signal's reason. */
  signal?: AbortSignal;
  /** Variables for git on top of the host's, such as a credential for this repository. */
  gitEnv?: NodeJS.ProcessEnv;
  /** Default: 1. */
  attempt?: number;
  /** What an earlier attempt passed to `onResolved`. */
  resolved?: ResolvedCommits;
  /** Awaited once the task's refs are resolved, before anything runs. */
  onResolved?: (commits: ResolvedCommits) => Promise<void>;
  /** Wraps each wait for a git host. */
  whileFetching?: <Result>(repo: string, fetch: Promise<Result>) => Promise<Result>;
  /** Called as each stage starts, for progress. */
  onStage?: (stage: Stage) => void;
  /** Called as each command starts, with its entry in `run.commands`. */
  onCommand?: (step: string, side: string) => void;
  /** Called with a failure as soon as it is seen, before reruns confirm it. Undefined withdraws it. */
  onUnconfirmed?: (failure: string | undefined) => void;
  /** Sees what commands print, as they do. It is never given a secret, nor the output of held-out or planted tests. */
  onOutput?: (chunk: Buffer) => void;
  /** Those of a repository's named secrets that are set. Default: none is. */
  secrets?: (repo: string, names: readonly string[]) => Promise<SecretReading[]>;
  /** The tests of a repository that are known to flake, as "suite > name". */
  knownFlakes?: (repo: string) => Promise<string[]>;
  /** The tenant's sign-offs, for `signoffsOn`. They may unlock a step, but only the finalizer lets them answer an item. */
  signoffs?: Pick<SignoffRecords, "find">;
  /** Stores a blob that only a token with the `policy` scope may read, and returns its digest. */
  putHidden?: (bytes: Uint8Array) => Promise<string>;
  /** Why another repository that the policy or a tree names may not be fetched. Default: any may. */
  whyNotToFetch?: (repo: string) => Promise<string | undefined>;
  /** The workers that a step with `shards` may spread over. */
  peers?: Peers;
  /** Called when a whole run was held against a reused result. A `difference` has turned reuse off for the repository. */
  onAudit?: (difference: string | undefined) => void;
  /** Keeps what the tenant's reviews note for later ones, and without it nothing is reused. It may lose anything, and never throws. */
  hints?: { get(key: string): Promise<unknown>; set(key: string, value: unknown, keptS: number): Promise<void> };
}

/** What a check may know of the review that it is part of. */
export interface Review {
  readonly assignment: Assignment;
  readonly options: CheckerOptions;
  readonly caller: ReviewOptions;
  readonly subject: Readonly<Subject>;
  readonly blobs: Blobs;
}

export interface Peers {
  /** How many slots are free on workers with these labels. */
  idle(labels: string[]): Promise<number>;
  offer(order: Order, labels: string[]): Promise<Offer | undefined>;
}

export interface Offer {
  /** With `withdraws`, a run that no worker is doing is taken back. An offer that is not polled lapses. */
  poll(withdraws: boolean): Promise<"open" | "withdrawn" | { result: Uint8Array; worker: string }>;
}

/** What ordinary CI makes of a commit. */
export interface PlainRun {
  /** The names of the steps that failed. */
  failed: string[];
  /** Of the steps' commands, without the install. */
  durationMs: number;
}

export interface Checker {
  /** Whatever goes wrong, but for an abort or an error from `blobs` or `onResolved`, is a named reason in the report. */
  review(assignment: Assignment, options: ReviewOptions): Promise<Report>;
  /** Does a run that another worker's review has offered, and gives its result. With none, that review does the run itself. */
  carryOut(order: Order, options: ReviewOptions, take: () => Promise<boolean>): Promise<Uint8Array | undefined>;
  /** Runs each step once on one side of a task, with no check. It gives nothing if they cannot be run there. */
  runPlainly(assignment: Assignment, options: ReviewOptions, side: "base" | "head"): Promise<PlainRun | undefined>;
  /** Runs the steps of a finished review whole, and tells `onAudit` how that compares with what it reused. */
  audit(assignment: Assignment, options: ReviewOptions): Promise<void>;
  /** Waits for the clean-up that reviews leave to the background. */
  close(): Promise<void>;
}
