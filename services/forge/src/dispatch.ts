import { VerificationError } from "@veto/attest";
import { type CommitTask, clipped, sha256 } from "@veto/core";
import { DamageError } from "@veto/store";
import type { Context } from "./context.ts";
import { readResult } from "./run.ts";
import { runsOf, type WantedRun } from "./state.ts";

const SERIES_PREFIX_CHARS = 180;

/** Keeps the fleet's work in step with the reviews that the saved state wants. */
export class Dispatcher {
  /** The unfinished reviews that have been submitted, or may have been by an earlier holder. */
  readonly #open = new Set<string>();
  readonly #submitted = new Set<string>();

  constructor(context: Context) {
    for (const { run } of runsOf(context.state)) if (!run.result) this.#open.add(run.id);
  }

  /** Has everything submitted once more, in case Redis has lost it. */
  resubmitAll(): void {
    this.#submitted.clear();
  }

  /** Notes the results of those reviews that are done. With `finished`, it looks only at those ids. */
  async collect(context: Context, finished?: Set<string>): Promise<void> {
    for (const { run } of runsOf(context.state)) {
      if (run.result || !this.#open.has(run.id) || (finished && !finished.has(run.id))) continue;
      const manifest = await context.reviews.manifest(run.id).catch((err: unknown) => {
        if (!(err instanceof VerificationError || err instanceof DamageError)) throw err;
        context.log.error({ err, id: run.id }, "a manifest does not verify, so its review runs again");
        return null;
      });
      if (manifest === undefined) continue;
      run.result = readResult(run, manifest ?? undefined, Date.now(), context.backoffMs);
      this.#open.delete(run.id);
      this.#submitted.delete(run.id);
    }
  }

  async dispatch(context: Context): Promise<void> {
    await context.save();
    const wanted = runsOf(context.state).filter(({ run }) => !run.result);
    const ids = new Set(wanted.map(({ run }) => run.id));
    for (const id of [...this.#open].filter((open) => !ids.has(open))) {
      await context.reviews.cancel(id);
      this.#open.delete(id);
      this.#submitted.delete(id);
    }
    for (const one of wanted.filter(({ run }) => !this.#submitted.has(run.id))) {
      this.#open.add(one.run.id);
      await context.reviews.submit(toTask(context, one));
      this.#submitted.add(one.run.id);
    }
  }
}

/** All reviews of a pull request share a series, so a sign-off holds in the merge queue too. */
function toTask({ forge, watch, state, defaultBranch }: Context, wanted: WantedRun): CommitTask & { id: string } {
  const { run, number, isQueued, isBuild } = wanted;
  const { id, head, base, after, policyFrom, reply, branch, follows } = run;
  const repository = watch.repository.length > SERIES_PREFIX_CHARS ? sha256(watch.repository) : watch.repository;
  const series = `${repository}#${number}`;
  // Another trusted branch has owners of its own, whose sign-offs must not follow the pull request to a new base.
  const hasOwnOwners = branch !== defaultBranch && !policyFrom;
  const pull = state.pulls.get(number)?.pull;
  const ahead = after.flatMap(
    (hash) => [...state.pulls.values()].find((one) => one.pull.head === hash)?.pull.number ?? [],
  );
  return {
    kind: "commit",
    id,
    repo: watch.address,
    base,
    head,
    merge: true,
    ...(after.length > 0 && { after }),
    ...(policyFrom && { policy_from: policyFrom }),
    ...(run.lacksPolicy && { propose_policy: true }),
    ...(run.isWhole && { whole: true }),
    ...(reply !== undefined && { review: reply }),
    ...(follows && { follows }),
    ...(pull && { refs: { head: clipped(pull.source.branch, 200), base: clipped(branch, 200) } }),
    series,
    ...(hasOwnOwners && { signoffs: { series: sha256(`${series}\n${branch}`) } }),
    priority: isQueued ? "high" : pull?.draft || run.isShadow ? "low" : "normal",
    labels: {
      title: clipped(pull?.title ?? "", 200),
      forge: forge.name,
      repository: watch.repository,
      pull: String(number),
      branch: clipped(branch, 200),
      ...(pull && { author: pull.author }),
      ...(pull?.url && { url: pull.url }),
      ...(isBuild && { queued: "true" }),
      ...(ahead.length > 0 && { after: ahead.join() }),
      ...(run.isShadow && { shadow: "true" }),
    },
  };
}
