import { type Fleet, type Part, QUEUES_FIELD, repeat } from "@veto/fleet";
import { type Connection, type Forge, ForgeError, setFetchToken, type Watch, watchKey } from "@veto/forge";
import type { Context } from "./context.ts";
import { Lease } from "./lease.ts";
import type { ForgeMetrics } from "./metrics.ts";
import { summarizeQueues } from "./queue/summary.ts";
import { type Changes, noChanges, Reconciler } from "./reconciler.ts";
import type { Reviews } from "./reviews.ts";
import { fieldsOf, runsOf, type State, stateFrom } from "./state.ts";
import { Wakeup } from "./wakeup.ts";

const IDLE_MS = 1000;
const BUSY_MS = 100;
const AFTER_FAILURE_MS = 5000;
/** A GitHub App's token lasts an hour. */
const TOKEN_RENEWAL_MS = 1_200_000;
/** GitHub and GitLab count requests, and a Gitea is the team's own. */
const POLL_MS = { gitea: 15_000, github: 60_000, gitlab: 60_000 };

export interface WatcherOptions {
  fleet: Fleet;
  connection: Connection;
  forge: Forge;
  watch: Watch;
  reviews: Reviews;
  metrics: ForgeMetrics;
}

/** Reconciles one watched repository whenever this process holds its lease, and otherwise waits for its turn. */
export class Watcher implements Part {
  readonly options: WatcherOptions;
  /** Set while the lease is held. */
  state: State | undefined;
  readonly #wakeup = new Wakeup();
  readonly #loop: Promise<void>;
  #changes = noChanges();
  readonly #stopping = new AbortController();

  constructor(options: WatcherOptions) {
    this.options = options;
    this.#loop = this.#run();
  }

  notify(note: (changes: Changes) => void): void {
    if (!this.state) return;
    note(this.#changes);
    this.#wakeup.wake();
  }

  /** Most of a tenant's reviews are another repository's. */
  notifyFinished(ids: string[]): void {
    const finished = new Set(ids);
    for (const { run } of this.state ? runsOf(this.state) : []) {
      if (finished.has(run.id)) this.notify((changes) => changes.finished.add(run.id));
    }
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    this.#wakeup.wake();
    await this.#loop;
  }

  async #run(): Promise<void> {
    const { fleet, connection, watch, metrics } = this.options;
    const log = fleet.service.log.child({ forge: watch.forge, repository: watch.repository });
    while (!this.#stopping.signal.aborted) {
      const lease = new Lease(fleet, watchKey(watch));
      const saved = await lease.take().catch(() => undefined);
      let pauseMs = IDLE_MS;
      if (saved) {
        const renewal = repeat(
          fleet.settings.lockMs / 4,
          () => lease.renew(),
          () => this.#wakeup.wake(),
        );
        await this.#watch(lease, saved, log).catch((err: unknown) => {
          log.warn({ err }, "the lease on the repository is released, and will be taken again");
          if (!(err instanceof ForgeError)) return;
          metrics.errors.inc({ kind: connection.kind });
          pauseMs = AFTER_FAILURE_MS;
        });
        this.state = undefined;
        await renewal.stop();
        await lease.release().catch(() => undefined);
      }
      if (!this.#stopping.signal.aborted) await this.#wakeup.sleep(pauseMs);
    }
  }

  async #watch(lease: Lease, saved: Map<string, string>, log: Context["log"]): Promise<void> {
    const { fleet, connection, forge, watch, reviews, metrics } = this.options;
    const repo = forge.repository(watch.repository);
    const state = stateFrom(saved);
    this.state = state;
    const context: Context = {
      forge: connection,
      repo,
      // Sign-offs and the workers' token are kept under the name and the address that were watched.
      info: { ...(await repo.describe()), name: watch.repository, address: watch.address },
      state,
      reviews,
      metrics,
      log,
      backoffMs: fleet.settings.backoffMs,
      stopping: this.#stopping.signal,
      branches: new Map(),
      save: () => lease.save(fieldsOf(state).set(QUEUES_FIELD, JSON.stringify(summarizeQueues(context)))),
    };
    log.info("watching");
    const reconciler = new Reconciler(context);
    const dueMs = { poll: 0, token: 0 };
    while (!this.#stopping.signal.aborted) {
      const changes = this.#changes;
      this.#changes = noChanges();
      if (Date.now() >= dueMs.poll) {
        changes.poll = true;
        dueMs.poll = Date.now() + (fleet.settings.forgePollMs ?? POLL_MS[connection.kind]);
      }
      if (repo.mintReadToken && Date.now() >= dueMs.token) {
        await setFetchToken(fleet, watch, await repo.mintReadToken());
        dueMs.token = Date.now() + TOKEN_RENEWAL_MS;
      }
      await this.#wakeup.sleep((await reconciler.run(changes)) ? BUSY_MS : IDLE_MS);
    }
  }
}
