import { InputError, type Manifest, parseTask, type ReviewProgress, type ReviewStatus } from "@veto/core";
import { ulid } from "ulid";
import type { Io } from "../io.ts";
import { connect } from "../reviews/fleet.ts";
import { withSource } from "../reviews/source.ts";
import type { Source } from "../reviews/source-contract.ts";
import { repoAt } from "../reviews/tasks/checkout.ts";
import type { Venue } from "../worktree/contract.ts";
import { chooseOrigin, openVenue, type VenueFlags, worktreeAt } from "../worktree/venue.ts";

/** A review of a work tree, until it has a manifest. */
interface Own {
  repo: string;
  stop: AbortController;
  progress: ReviewProgress;
  ended: Promise<void>;
  /** Why it ended with no manifest. */
  error?: unknown;
}

/** The reviews that an agent can reach: those of its work tree, and those on the fleet. */
export class Reviews {
  readonly #io: Io;
  readonly #flags: VenueFlags;
  readonly #own = new Map<string, Own>();
  /** One for all reviews, so that the base's tests run once. */
  #venue: Venue | undefined;
  #origin: Promise<Venue["origin"]> | undefined;
  #starting: Promise<unknown> = Promise.resolve();

  constructor(io: Io, flags: VenueFlags) {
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
    const worktree = await worktreeAt(repo, this.#io);
    this.#venue ??= await openVenue(await this.#chosenOrigin(), this.#io, this.#flags);
    const task = parseTask({ ...(await this.#venue.taskFor({ ...worktree, base })), id });
    for (const earlier of this.#own.values()) {
      if (earlier.repo === repo)
        earlier.stop.abort(new InputError(`a later review of the work tree replaced it: ${id}`));
    }
    const [stop, progress] = [new AbortController(), {}];
    const watch = { signal: stop.signal, onProgress: (now: ReviewProgress) => Object.assign(progress, now) };
    const ended = this.#venue.review(task, "", watch).then(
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
    return own ? { state: "running", ...own.progress, id } : this.#with(id, (status) => status);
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
    await this.#venue?.close();
  }

  #chosenOrigin(): Promise<Venue["origin"]> {
    this.#origin ??= chooseOrigin(this.#io, this.#flags);
    return this.#origin;
  }

  /** A machine that reviews is asked first, since no fleet knows what it has reviewed. */
  async #with<Result>(
    id: string,
    work: (status: ReviewStatus, source: Source) => Result | Promise<Result>,
  ): Promise<Result> {
    const local =
      (await this.#chosenOrigin()) === "local" &&
      (await withSource(this.#io, { local: true }, (source) => source.get(id)).then(
        () => true,
        (error: unknown) => (error instanceof InputError ? false : Promise.reject(error)),
      ));
    return withSource(this.#io, { local }, async (source) => work(await source.get(id), source));
  }
}
