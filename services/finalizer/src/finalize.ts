import { type Signer, verifyEnvelope } from "@veto/attest";
import {
  CHECKS,
  type Decision,
  decide,
  flakesToRecord,
  messageOf,
  type Report,
  repoOf,
  type SeriesStanding,
  signoffsFor,
  toManifest,
  toSeriesEntry,
} from "@veto/core";
import { takingTurns } from "@veto/fleet";
import { DamageError, type Store, type StoredReview, type TenantStore, type WrittenReview } from "@veto/store";

export interface Finalizer {
  store: Store;
  signer: Signer;
}

/**
 * Decides, signs and stores each report, and returns what the store holds for each, in order. A report can arrive
 * twice, here or at another finalizer: the first write wins. After a failure it is safe to call again with any of them.
 */
export async function finalize(reports: readonly Report[], { store, signer }: Finalizer): Promise<WrittenReview[]> {
  // The key goes into the store before anything that it signs, or other finalizers could not verify that.
  await store.recordKey(signer);
  const groups = new Map<string, { tenant: string; series?: string; reports: Report[]; places: number[] }>();
  for (const [place, report] of reports.entries()) {
    const key = JSON.stringify([report.tenant, report.task.series]);
    const group = groups.get(key) ?? { tenant: report.tenant, series: report.task.series, reports: [], places: [] };
    groups.set(key, group);
    group.reports.push(report);
    group.places.push(place);
  }
  const written: WrittenReview[] = new Array(reports.length);
  await Promise.all(
    [...groups.values()].map(async ({ tenant, series, reports, places }) => {
      const reviews = await (series === undefined
        ? writeTogether(reports, store.tenant(tenant), signer)
        : writeInTurn(reports, store.tenant(tenant), signer, series));
      for (const [index, place] of places.entries()) written[place] = reviews[index] as WrittenReview;
    }),
  );
  await verifyAll(
    written.filter(({ created }) => !created),
    store,
  );
  for (const { manifest } of written) {
    const repo = repoOf(manifest.task);
    if (repo === undefined) continue;
    for (const name of flakesToRecord(manifest))
      await store.tenant(manifest.tenant).flaky.saw(repo, name, manifest.run.finished_at);
  }
  return written;
}

/** The sign-offs come from the store, so no worker has a say in them. */
async function decideWithSignoffs(report: Report, { signoffs }: TenantStore): Promise<Decision> {
  return decide(report, CHECKS, await signoffsFor(report, signoffs));
}

function sign(report: Report, decision: Decision, signer: Signer, standing?: SeriesStanding): StoredReview {
  const manifest = toManifest(report, decision, standing);
  return { manifest, envelope: signer.sign(manifest) };
}

async function writeTogether(reports: Report[], tenant: TenantStore, signer: Signer): Promise<WrittenReview[]> {
  const reviews: StoredReview[] = [];
  const giveWay = takingTurns();
  for (const report of reports) {
    reviews.push(sign(report, await decideWithSignoffs(report, tenant), signer));
    await giveWay();
  }
  return tenant.add(reviews);
}

async function writeInTurn(reports: Report[], tenant: TenantStore, signer: Signer, series: string) {
  const append = tenant.seriesWriter(series);
  const written: WrittenReview[] = [];
  for (const report of reports) {
    const decision = await decideWithSignoffs(report, tenant);
    try {
      written.push(
        await append(toSeriesEntry(report, decision), (standing) => sign(report, decision, signer, standing)),
      );
    } catch (error) {
      if (!(error instanceof DamageError)) throw error;
      // The outcome does not depend on the history, and every accepted task has to end.
      const warning = { code: "series_damaged", message: `this attempt is left out of its series: ${error.message}` };
      written.push(
        ...(await tenant.add([sign(report, { ...decision, warnings: [...decision.warnings, warning] }, signer)])),
      );
    }
  }
  return written;
}

async function verifyAll(reviews: StoredReview[], store: Store): Promise<void> {
  if (reviews.length === 0) return;
  const pems = (await store.keys()).map(({ pem }) => pem);
  for (const { envelope, manifest } of reviews) {
    try {
      verifyEnvelope(envelope, pems);
    } catch (cause) {
      throw new DamageError(`the stored manifest of ${manifest.id} does not verify: ${messageOf(cause)}`, { cause });
    }
  }
}
