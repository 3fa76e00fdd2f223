import { join } from "node:path";
import { type Fleet, type Part, QUEUES_FIELD } from "@veto/fleet";
import {
  type Connection,
  type Forge,
  ForgeError,
  Freezes,
  LandingClone,
  setFetchToken,
  type Watch,
  watchKey,
} from "@veto/forge";
import { dataFolder } from "@veto/installation";
import { type Changes, noChanges } from "./changes.ts";
import type { Context } from "./context.ts";
import { type Repeating, repeatWhileHolding } from "./holding.ts";
import type { Lease } from "./lease.ts";
import type { ForgeMetrics } from "./metrics.ts";
import { Poller } from "./poll.ts";
import { QueueBackup } from "./queue/backup.ts";
import { summarizeQueues } from "./queue/summary.ts";
import { Reconciler } from "./reconciler.ts";
import { Retries } from "./retries.ts";
import type { Reviews } from "./reviews.ts";
import { fieldsOf, runsOf, type State, stateFrom } from "./state.ts";

/** A GitHub App's token lasts an hour, and making one counts as a request. */
const TOKEN_RENEWAL_MS = 3_000_000;
/** GitHub and GitLab count requests, and a Gitea is the team's own. */
const POLL_MS = {
  withWebhook: { gitea: 15_000, github: 300_000, gitlab: 60_000 },
  without: { gitea: 5000, github: 15_000, gitlab: 15_000 },
};
const HOOK_CHECK_MS = 900_000;

export interface WatcherOptions {
  fleet: Fleet;
  connection: Connection;
  forge: Forge;
  watch: Watch;
  reviews: Reviews;
  metrics: ForgeMetrics;
  onRenamed(): void;
  reviveHook(): Promise<void>;
}

/** Reconciles one watched repository whenever this process holds its lease. */
export class Watcher implements Part {
  readonly options: WatcherOptions;
  /** Set while the lease is held. */
  state: State | undefined;
  readonly #log: Context["log"];
  readonly #clone: LandingClone;
  readonly #repo: Context["repo"];
  readonly #loop: Repeating;
  readonly #stopping = new AbortController();
  #changes = noChanges();

  constructor(options: WatcherOptions) {
    const { fleet, connection, forge, watch, metrics } = options;
    this.options = options;
    this.#log = fleet.service.log.child({ forge: watch.forge, repository: watch.repository });
    this.#repo = forge.repository(watch.repository);
    this.#clone = new LandingClone({
      folder: join(dataFolder(fleet.env), "landing", watchKey(watch)),
      address: watch.address,
      env: fleet.env,
      token: this.#repo.writeToken,
      account: connection.account,
    });
    this.#loop = repeatWhileHolding(fleet, watchKey(watch), {
      begin: (lease, saved) => this.#begin(lease, saved),
      end: (err) => {
        this.state = undefined;
        if (err) this.#log.warn({ err }, "the lease on the repository is released, and will be taken again");
        if (err instanceof ForgeError) metrics.errors.inc({ kind: connection.kind });
      },
    });
  }

  notify(note: (changes: Changes) => void): void {
    if (!this.state) return;
    note(this.#changes);
    this.#loop.wake();
  }

  /** Most of a tenant's reviews are another repository's. */
  notifyFinished(ids: string[]): void {
    const finished = new Set(ids);
    for (const { run } of this.state ? runsOf(this.state) : []) {
      if (finished.has(run.id)) this.notify((changes) => changes.finished.add(run.id));
    }
  }

  async stop(): Promise<void> {
    const wasHeld = this.state !== undefined;
    this.#stopping.abort();
    await this.#loop.stop();
    if (wasHeld) await this.#clone.remove();
  }

  async #begin(lease: Lease, saved: Map<string, string>): Promise<() => Promise<boolean>> {
    const { fleet, connection, watch, onRenamed, reviveHook } = this.options;
    const context = await this.#openContext(lease, saved);
    const reconciler = new Reconciler(context, new Poller(context, onRenamed));
    const retries = new Retries(context);
    const pollMs = fleet.settings.forgePollMs ?? POLL_MS[watch.polls ? "without" : "withWebhook"][connection.kind];
    const [isPollDue, isTokenDue, isHookDue] = [every(pollMs), every(TOKEN_RENEWAL_MS), every(HOOK_CHECK_MS)];
    this.state = context.state;
    this.#log.info("watching");
    return async () => {
      const changes = this.#changes;
      this.#changes = noChanges();
      changes.poll = isPollDue() || changes.poll;
      await retries.step("token", isTokenDue(), async () => {
        if (this.#repo.mintReadToken) await setFetchToken(fleet, watch, await this.#repo.mintReadToken());
      });
      await retries.step("webhook", isHookDue(), reviveHook);
      return reconciler.run(changes);
    };
  }

  async #openContext(lease: Lease, saved: Map<string, string>): Promise<Context> {
    const { fleet, connection, watch, reviews, metrics } = this.options;
    const state = stateFrom(saved);
    const backup = new QueueBackup(fleet.store().records("queues"), watchKey(watch));
    if (!saved.has(QUEUES_FIELD)) await backup.restore(state);
    const context: Context = {
      forge: connection,
      watch,
      repo: this.#repo,
      clone: this.#clone,
      defaultBranch: (await this.#repo.describe()).defaultBranch,
      state,
      reviews,
      metrics,
      log: this.#log,
      backoffMs: fleet.settings.backoffMs,
      stopping: this.#stopping.signal,
      branches: new Map(),
      policies: new Map(),
      freezes: [],
      async readFreezes() {
        context.freezes = await new Freezes(fleet).of(watch);
      },
      async save() {
        await lease.save(fieldsOf(state).set(QUEUES_FIELD, JSON.stringify(summarizeQueues(context))));
        await backup.keep(state);
      },
    };
    return context;
  }
}

/** A test that holds at once, and then once in each such time. */
function every(pauseMs: number): () => boolean {
  let dueMs = 0;
  return () => {
    if (Date.now() < dueMs) return false;
    dueMs = Date.now() + pauseMs;
    return true;
  };
}
