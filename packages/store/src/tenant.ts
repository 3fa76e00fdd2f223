import { envelopeSchema, manifestIn } from "@veto/core";
import { AuditTrail } from "./audit.ts";
import { blobsIn } from "./blobs.ts";
import type { Cipher } from "./cipher.ts";
import type { StoredReview, TenantStore, WrittenReview } from "./contract.ts";
import type { Driver, NamedEnvelope } from "./driver.ts";
import { DamageError, StoreError } from "./errors.ts";
import { FlakyTests } from "./flaky.ts";
import { hashed, pathsOf } from "./layout.ts";
import { Secrets } from "./secrets.ts";
import { Series } from "./series.ts";
import { signoffsIn } from "./signoffs.ts";
import { orDamaged } from "./stored-json.ts";

export function tenantStore(driver: Driver, tenant: string, cipher: () => Promise<Cipher>): TenantStore {
  const paths = pathsOf(tenant);
  const read = async (ids: string[]) => driver.envelopes.read(paths.manifests, ids.map(hashed));
  const parsed = (id: string, json: Buffer | undefined): StoredReview => {
    if (!json) throw new StoreError(`the store did not give back the manifest of ${id}`);
    return toStoredReview(tenant, { name: hashed(id), json });
  };
  /** A write has won only if its very bytes come back. */
  const readBack = (id: string, json: Buffer | undefined, winner?: StoredReview): WrittenReview =>
    winner && json?.equals(toJson(winner)) ? { ...winner, created: true } : { ...parsed(id, json), created: false };
  return {
    blobs: blobsIn(driver.objects, paths.blobs),
    hiddenBlobs: blobsIn(driver.objects, paths.hiddenBlobs),
    signoffs: signoffsIn(driver.objects, paths.signoffs),
    audit: new AuditTrail(driver.objects, tenant),
    flaky: new FlakyTests(driver.objects, paths.flaky),
    secrets: new Secrets(driver.objects, paths.secrets, cipher),
    async add(reviews) {
      const all = reviews.map((review) => ({ review, name: hashed(review.manifest.id), json: toJson(review) }));
      const firsts = [...new Map(all.toReversed().map((entry) => [entry.name, entry])).values()];
      const created = await driver.envelopes.create(paths.manifests, firsts);
      const winners = new Set(firsts.filter((_, index) => created[index]));
      const found = await read(reviews.map(({ manifest }) => manifest.id));
      return all.map((entry, index) =>
        readBack(entry.review.manifest.id, found[index], winners.has(entry) ? entry.review : undefined),
      );
    },
    seriesWriter(name) {
      const series = new Series(driver, tenant, name);
      return async (attempt, build) => {
        let built: StoredReview | undefined;
        const created = await series.append(attempt, (standing) => {
          built = build(standing);
          return built.envelope;
        });
        const [json] = await read([attempt.id]);
        return readBack(attempt.id, json, created ? built : undefined);
      };
    },
    async review(id) {
      const [json] = await read([id]);
      return json && parsed(id, json);
    },
    async *manifests({ sinceMs, onDamage } = {}) {
      for await (const found of driver.envelopes.scan(paths.manifests, { sinceMs })) {
        const review = found instanceof DamageError ? found : reviewOrDamage(tenant, found);
        if (!(review instanceof DamageError)) yield review.manifest;
        else if (onDamage) onDamage(review);
        else throw review;
      }
    },
    series: (name) => new Series(driver, tenant, name).attempts(),
  };
}

const toJson = ({ envelope }: StoredReview): Buffer => Buffer.from(JSON.stringify(envelope));

/** A good envelope under another review's name is damage too: it would lend that review its outcome. */
function toStoredReview(tenant: string, { name, json }: NamedEnvelope): StoredReview {
  return orDamaged(`${pathsOf(tenant).manifests}/${name}`, () => {
    const envelope = envelopeSchema.parse(JSON.parse(json.toString()));
    const manifest = manifestIn(envelope);
    if (manifest.tenant !== tenant || hashed(manifest.id) !== name) throw new Error("it holds another review");
    return { envelope, manifest };
  });
}

function reviewOrDamage(tenant: string, envelope: NamedEnvelope): StoredReview | DamageError {
  try {
    return toStoredReview(tenant, envelope);
  } catch (error) {
    if (error instanceof DamageError) return error;
    throw error;
  }
}
