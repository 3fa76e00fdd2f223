import type { Policy } from "@veto/core";
import type { Sandbox, SandboxDriver } from "@veto/sandbox";
import type { Side } from "@veto/suite";
import type { Snapshot } from "../repository/comparison.ts";
import type { Repository } from "../repository/repository.ts";
import type { Review } from "../review.ts";
import { Bootstrapper } from "./bootstrapper.ts";
import { type Checkout, checkOut } from "./checkouts.ts";
import { howItEnded } from "./ending.ts";
import { Runner } from "./runner.ts";

/** Makes the trees that one review's commands run in. */
export class Workbench {
  readonly runner: Runner;
  readonly bootstrapper: Bootstrapper | undefined;
  readonly #review: Review;
  readonly #repository: Repository;
  readonly #checkouts = new Map<Snapshot, Promise<Checkout>>();

  /** Has `head` checked out and confirmed before anything runs. */
  static async prepare(review: Review, repository: Repository, policy: Policy, head: Snapshot): Promise<Workbench> {
    review.enter("checkout");
    const workbench = new Workbench(review, repository, policy, await review.worker.options.sandbox());
    await workbench.#checkout(head);
    return workbench;
  }

  private constructor(review: Review, repository: Repository, { limits, bootstrap }: Policy, sandbox: SandboxDriver) {
    this.#review = review;
    this.#repository = repository;
    this.runner = new Runner(review, repository, sandbox, limits);
    this.bootstrapper =
      bootstrap &&
      new Bootstrapper(bootstrap, { review, repository, runner: this.runner, checkout: (of) => this.#checkout(of) });
  }

  /** A fresh tree, with what bootstrap makes for it on top. The caller disposes of it. */
  async open(snapshot: Snapshot, side: Side): Promise<Sandbox | { bootstrapFailed: string }> {
    const { sandbox } = this.runner;
    const { layers, mounts } = await this.#checkout(snapshot);
    if (!this.bootstrapper) return sandbox.open({ layers, mounts });
    const prepared = await this.bootstrapper.prepare(snapshot, side);
    if ("failure" in prepared) return { bootstrapFailed: `bootstrap ${howItEnded(prepared.failure)}` };
    return sandbox.open({ layers: [...layers, prepared.layer.content], mounts });
  }

  #checkout(snapshot: Snapshot): Promise<Checkout> {
    const checkout =
      this.#checkouts.get(snapshot) ??
      checkOut(this.#repository, this.runner.sandbox, snapshot).then((made) => {
        this.#review.worker.options.onCache?.("checkout", made.cached);
        this.runner.commits.add(snapshot.commit.hash);
        return made;
      });
    this.#checkouts.set(snapshot, checkout);
    return checkout;
  }
}
