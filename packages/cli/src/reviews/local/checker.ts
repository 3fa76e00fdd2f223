import { hostname } from "node:os";
import { join } from "node:path";
import {
  ANY_REPO,
  type Assignment,
  blobsOf,
  contentDigest,
  DEFAULT_TENANT,
  InputError,
  type Manifest,
  type Report,
  type ReviewProgress,
  type Task,
  withLargeFieldsAsBlobs,
} from "@veto/core";
import { finalize, loadSigner } from "@veto/finalizer";
import { readSettings } from "@veto/fleet";
import { type Checker, createChecker, hintsInFolder, type PlainRun, type ReviewOptions } from "@veto/review";
import { openSandbox, type SandboxDriver, sandboxOptions } from "@veto/sandbox";
import type { TenantStore } from "@veto/store";
import { whyNotToFetchOther } from "@veto/worker";
import { ulid } from "ulid";
import type { Io } from "../../io.ts";
import { withProgress } from "../output/progress.ts";
import { doingOf, unconfirmedLine } from "../output/status.ts";
import { localSettings, openLocalStore } from "./store.ts";

export interface SandboxFlags {
  unsafeNoSandbox?: boolean;
}

export interface Watch {
  /** Stops the review, in place of SIGINT and SIGTERM. */
  signal?: AbortSignal;
  onProgress?: (progress: ReviewProgress) => void;
}

/** A worker and a finalizer in this process, with no queue between them. */
export interface LocalChecker {
  blobs: TenantStore["blobs"];
  /** Throws InputError if the task's id is taken by other content, or if it names a blob that is not here. */
  admit(task: Task): Promise<void>;
  /** Reviews, signs and stores, with progress on stderr. A task that was reviewed before gets the same manifest. */
  review(task: Task, progressPrefix?: string, watch?: Watch): Promise<Manifest>;
  /** Runs each step whole on one side of the task, with no check and no record. */
  runPlainly(task: Task, side: "base" | "head", progressPrefix: string): Promise<PlainRun | undefined>;
  close(): Promise<void>;
}

/** Takes over SIGINT and SIGTERM, so that a sandbox is stopped and cleared away before the command ends. */
export async function openLocalChecker(io: Io, flags: SandboxFlags = {}): Promise<LocalChecker> {
  const checker = checkerOn(io.env, flags);
  const signer = await loadSigner(localSettings(io.env));
  const store = await openLocalStore(io.env);
  const tenant = store.tenant(DEFAULT_TENANT);
  const { blobs } = tenant;
  const hints = hintsInFolder(join(readSettings(io.env).dataFolder, "hints"));
  const signal = io.interruption();

  const earlier = async (task: Task): Promise<Manifest | undefined> =>
    task.id === undefined ? undefined : (await tenant.review(task.id))?.manifest;
  const watching = <Result>(
    task: Task,
    prefix: string,
    watch: Watch,
    work: (assignment: Assignment, options: ReviewOptions) => Promise<Result>,
  ): Promise<Result> =>
    withProgress(io, (say, tell) => {
      let progress: ReviewProgress = {};
      const show = (news: ReviewProgress): void => {
        const unconfirmed = news.unconfirmed !== progress.unconfirmed && unconfirmedLine(news);
        if (unconfirmed) tell(unconfirmed);
        progress = { ...progress, ...news };
        say(prefix + doingOf(progress));
        watch.onProgress?.(progress);
      };
      return work(assign(task), {
        blobs,
        signal: watch.signal ?? signal,
        putHidden: (bytes) => tenant.hiddenBlobs.put(bytes),
        signoffs: tenant.signoffs,
        secrets: (repo, names) => tenant.secrets.read(repo, names),
        whyNotToFetch: (repo) =>
          whyNotToFetchOther(repo, task, { own: readSettings(io.env).allowedRepos ?? [ANY_REPO] }),
        hints,
        knownFlakes: (repo) => tenant.flaky.names(repo),
        onStage: (stage) => show({ stage, step: undefined }),
        onUnconfirmed: (unconfirmed) => show({ unconfirmed }),
        onCommand: (step, side) => show({ step, side }),
      });
    });
  const sign = async (report: Report): Promise<Manifest | undefined> =>
    (await finalize([report], { store, signer }))[0]?.manifest;

  return {
    blobs,
    async admit(task) {
      const manifest = await earlier(task);
      if (manifest) return assertSameTask(manifest, await withLargeFieldsAsBlobs(task, blobs));
      for (const digest of blobsOf(task)) {
        if (!(await blobs.touch(digest))) throw new InputError(`the blob ${digest} is not in ${store.location}`);
      }
    },
    async review(given, progressPrefix = "", watch = {}) {
      signal.throwIfAborted();
      const task = await withLargeFieldsAsBlobs(given, blobs);
      const manifest =
        (await earlier(task)) ?? (await sign(await watching(task, progressPrefix, watch, checker.review)));
      if (!manifest) throw new Error(`${store.location} did not keep the manifest`);
      // Another process may have taken the id in the meantime, and the first write wins.
      assertSameTask(manifest, task);
      return manifest;
    },
    runPlainly(task, side, progressPrefix) {
      const whole = { ...task, policy: { ...task.policy, reuse: false } };
      return watching(whole, progressPrefix, {}, (assignment, options) =>
        checker.runPlainly(assignment, { ...options, hints: undefined }, side),
      );
    },
    async close() {
      await checker.close();
      store.close();
    },
  };
}

function checkerOn(env: NodeJS.ProcessEnv, flags: SandboxFlags): Checker {
  const { dataFolder: data, cacheBytes, labels, caps, allowNetwork, allowedImages } = readSettings(env);
  let sandbox: Promise<SandboxDriver> | undefined;
  return createChecker({
    cacheFolder: join(data, "cache"),
    sandbox: () => (sandbox ??= openSandbox(sandboxOptions(env, flags))),
    worker: hostname(),
    labels,
    cacheBytes,
    caps,
    allowedImages,
    ...(!allowNetwork && { networkRefusal: "VETO_NETWORK is deny on this machine" }),
    env,
  });
}

function assign(task: Task): Assignment {
  const id = task.id ?? ulid();
  return {
    id,
    tenant: DEFAULT_TENANT,
    submitter: "local",
    accepted_at: new Date().toISOString(),
    task: { ...task, id },
  };
}

function assertSameTask(manifest: Manifest, task: Task): void {
  if (contentDigest(manifest.task) === contentDigest(task)) return;
  throw new InputError(`conflict: the id ${manifest.id} belongs to a review with other content; choose another id`);
}
