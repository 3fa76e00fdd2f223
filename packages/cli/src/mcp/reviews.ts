import { InputError, type Manifest, parseTask, type ReviewProgress, type ReviewStatus } from "@veto/core";
import { ulid } from "ulid";
import type { Io } from "../io.ts";
import { connect } from "../reviews/fleet.ts";
import { type LocalChecker, openLocalChecker, type SandboxFlags } from "../reviews/local/checker.ts";
import { withSource } from "../reviews/source.ts";
import type { Source } from "../reviews/source-contract.ts";
import { repoAt, worktreeTask } from "../reviews/tasks/checkout.ts";

/** A review that this process runs. */
interface Own {
  repo: string;
  stop: AbortController;
  progress: ReviewProgress;
  ended: Promise<void>;
  /** Why it ended with no manifest. */
  error?: unknown;
}

/** The reviews that an agent can reach: those of its work tree, which run here, and those on the fleet. */
export class Reviews {
  readonly #io: Io;
  readonly #flags: SandboxFlags;
  readonly #own = new Map<string, Own>();
  /** One for all reviews, so that the base's tests run once. */
  #checker: LocalChecker | undefined;
  #starting: Promise<unknown> = Promise.resolve();

  constructor(io: Io, flags: SandboxFlags) {
    this.#io = io;
    this.#flags = flags;
  }

  /** Returns the id at once, since a client gives up on a call long before a slow suite ends. */
  startOnWorktree(request: { repo?: string; base?: string }): Promise<string> {
    const started = this.#starting.then(() => this.#start(request));
    this.#starting = started.catch(() => undefined);
    return started;
  }

  async #start({ repo: given, base }: { repo?: string; base?: string }): Promise<string> {
    const [id, repo] = [ulid(), repoAt(given, this.#io.cwd)];
    const task = parseTask({ ...(await worktreeTask(repo, this.#io)), id, base });
    this.#checker ??= await openLocalChecker(this.#io, this.#flags);
    for (const earlier of this.#own.values()) {
      if (earlier.repo === repo)
        earlier.stop.abort(new InputError(`a later review of the work tree replaced it: ${id}`));
    }
    const [stop, progress] = [new AbortController(), {}];
    const watch = { signal: stop.signal, onProgress: (now: ReviewProgress) => Object.assign(progress, now) };
    const ended = this.#checker.review(task, "", watch).then(
      () => void this.#own.delete(id),
      (error: unknown) => void Object.assign(own, { error }),
    );
    const own: Own = { repo, stop, progress, ended };
    this.#own.set(id, own);
    return id;
  }

  async submit({ repo, ...fields }: { repo?: string; head: string; base?: string; series?: string }): Promise<string> {
    const client = await connect(this.#io);
    const [receipt] = await client.submit({ kind: "commit", repo: repoAt(repo, this.#io.cwd), ...fields });
    return receipt?.id ?? "";
  }

  async status(id: string): Promise<ReviewStatus> {
    const own = this.#own.get(id);
    if (own?.error) throw own.error;
    return own ? { id, state: "running", ...own.progress } : this.#with(id, (status) => status);
  }

  /** Gives `work` a finished review, and the source of its logs. */
  async withFinished<Result>(
    id: string,
    work: (manifest: Manifest, source: Source) => Promise<Result>,
  ): Promise<Result> {
    const unfinished = new InputError("the review has not finished; call wait first");
    if (this.#own.has(id)) throw this.#own.get(id)?.error ?? unfinished;
    return this.#with(id, ({ manifest }, source) => (manifest ? work(manifest, source) : Promise.reject(unfinished)));
  }

  async close(): Promise<void> {
    await this.#starting;
    for (const { stop } of this.#own.values()) stop.abort(new Error("the client has gone"));
    await Promise.all(Array.from(this.#own.values(), ({ ended }) => ended));
    await this.#checker?.close();
  }

  /** This machine's store is asked first, since no fleet knows the reviews of the work tree. */
  async #with<Result>(
    id: string,
    work: (status: ReviewStatus, source: Source) => Result | Promise<Result>,
  ): Promise<Result> {
    const local = await withSource(this.#io, { local: true }, (source) => source.get(id)).then(
      () => true,
      (error: unknown) => (error instanceof InputError ? false : Promise.reject(error)),
    );
    return withSource(this.#io, { local }, async (source) => work(await source.get(id), source));
  }
}
