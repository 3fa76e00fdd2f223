import { decide, type Envelope, messageOf, type Report, toManifest, toSeriesEntry } from "@veto/core";
import { createPacer } from "@veto/host";
import type { FinalizedReview, Signer, Store, StoredReview } from "./contract.ts";
import type { NamedEnvelope } from "./driver.ts";
import { DamageError, StoreError } from "./errors.ts";
import { hashed, pathsOf } from "./layout.ts";
import { recordKey } from "./published-keys.ts";
import { Series } from "./series.ts";
import { readPublicKeys, type VerifyingKey } from "./signing/keys.ts";
import { toStoredReview } from "./tenant.ts";
import { verifySignature } from "./verify.ts";

export interface Finalizer {
  store: Store;
  signer: Signer;
}

interface Job {
  report: Report;
  name: string;
  created: boolean;
  /** What this call signed, where it is known to be what the store should hold. */
  signed?: { review: StoredReview; json: Buffer };
  stored?: StoredReview;
}

/**
 * Decides, signs and stores each report, and returns what the store holds for each, in order. A report can arrive
 * twice, here or at another finalizer: the first write wins. After a failure it is safe to call again with any of them.
 */
export async function finalize(reports: readonly Report[], finalizer: Finalizer): Promise<FinalizedReview[]> {
  const ownKeys = await recordedKeys(finalizer);
  const jobs = reports.map((report): Job => ({ report, name: hashed(report.id), created: false }));
  const tenants = groupBy(jobs, ({ report }) => report.tenant);
  await Promise.all(
    [...tenants].map(async ([tenant, ofTenant]) => {
      const groups = groupBy(ofTenant, ({ report }) => report.task.series);
      await Promise.all(
        [...groups].map(([series, group]) =>
          series === undefined
            ? writeTogether(tenant, group, finalizer)
            : writeInTurn(tenant, series, group, finalizer),
        ),
      );
      await readBack(tenant, ofTenant, finalizer.store);
    }),
  );
  return verified(jobs, ownKeys, finalizer.store);
}

async function writeTogether(tenant: string, jobs: Job[], { store, signer }: Finalizer): Promise<void> {
  const firsts = [...new Map(jobs.toReversed().map((job) => [job.name, job])).values()];
  const envelopes: NamedEnvelope[] = [];
  const pace = createPacer();
  for (const job of firsts) {
    const manifest = toManifest(job.report, decide(job.report));
    const envelope = signer.sign(manifest);
    job.signed = { review: { manifest, envelope }, json: Buffer.from(JSON.stringify(envelope)) };
    envelopes.push({ name: job.name, json: job.signed.json });
    await pace();
  }
  const created = await store.driver.envelopes.create(pathsOf(tenant).manifests, envelopes);
  for (const [index, job] of firsts.entries()) job.created = created[index] === true;
}

async function writeInTurn(tenant: string, name: string, jobs: Job[], finalizer: Finalizer): Promise<void> {
  const series = new Series(finalizer.store.driver, tenant, name);
  for (const job of jobs) {
    const decision = decide(job.report);
    try {
      job.created = await series.append(toSeriesEntry(job.report, decision), (standing) =>
        finalizer.signer.sign(toManifest(job.report, decision, standing)),
      );
    } catch (error) {
      if (!(error instanceof DamageError)) throw error;
      // The outcome does not depend on the history, and every accepted task has to end.
      const warning = { code: "series_damaged", message: `this attempt is left out of its series: ${error.message}` };
      job.report = { ...job.report, warnings: [...job.report.warnings, warning] };
      await writeTogether(tenant, [job], finalizer);
    }
  }
}

async function readBack(tenant: string, jobs: Job[], store: Store): Promise<void> {
  const names = jobs.map(({ name }) => name);
  const found = await store.driver.envelopes.read(pathsOf(tenant).manifests, names);
  for (const [index, job] of jobs.entries()) {
    const json = found[index];
    if (!json) continue;
    job.stored = job.signed?.json.equals(json) ? job.signed.review : toStoredReview(tenant, { name: job.name, json });
  }
}

function verified(jobs: Job[], ownKeys: VerifyingKey[], store: Store): Promise<FinalizedReview[]> {
  let published: Promise<VerifyingKey[]> | undefined;
  const keysFor = ({ signatures }: Envelope): VerifyingKey[] | Promise<VerifyingKey[]> => {
    if (signatures[0]?.keyid === ownKeys[0]?.keyid) return ownKeys;
    published ??= store.keys().then((keys) => readPublicKeys(keys.map(({ pem }) => pem)));
    return published;
  };
  return Promise.all(
    jobs.map(async ({ report, stored, created }) => {
      if (!stored)
        throw new StoreError(`the store at ${store.location} did not give back the manifest of ${report.id}`);
      await verifySignature(stored.envelope, await keysFor(stored.envelope)).catch((cause: unknown) => {
        throw new DamageError(`the stored manifest of ${report.id} does not verify: ${messageOf(cause)}`, { cause });
      });
      return { ...stored, created };
    }),
  );
}

const recorded = new WeakMap<Store, Map<string, VerifyingKey[]>>();

/** The key goes into the store before anything that it signs, or other finalizers could not verify that. */
async function recordedKeys({ store, signer }: Finalizer): Promise<VerifyingKey[]> {
  const known = recorded.get(store)?.get(signer.keyid);
  if (known) return known;
  await recordKey(store.driver.objects, signer);
  const keys = readPublicKeys([signer.publicPem]);
  recorded.set(store, new Map(recorded.get(store)).set(signer.keyid, keys));
  return keys;
}

function groupBy<Key>(jobs: Job[], keyOf: (job: Job) => Key): Map<Key, Job[]> {
  const groups = new Map<Key, Job[]>();
  for (const job of jobs) {
    const group = groups.get(keyOf(job)) ?? [];
    groups.set(keyOf(job), group);
    group.push(job);
  }
  return groups;
}
