import { createSigner, generateKeyPem } from "@veto/attest";
import { decide, toManifest } from "@veto/core";
import { patchReport } from "@veto/core/testing";
import { Completion, privateSocket } from "@veto/fleet";
import { openStore, storeLocation } from "@veto/store";
import { Redis } from "ioredis";

export const REPO = "https://git.example/shop/billing.git";
export const HEAD = "4f2a91c7".repeat(5);
export const REJECTED = {
  outcome: "rejected",
  reasons: [{ code: "tests_failed", owner: "change", message: "1 test fails", step: "test" }],
};

/** A manifest's `tests`, in which these newly fail. */
export function failing(...first) {
  const none = { count: 0, first: [] };
  const groups = { failing_on_base: none, fixed: none, removed: none, renamed: none, flaky: none };
  return {
    total: 9 + first.length,
    passed: 9,
    failed: first.length,
    skipped: 0,
    newly_failing: { count: first.length, first },
    ...groups,
  };
}

/** Writes finished reviews into a fleet's store and list as a finalizer would, without running anything. */
export async function openSeeder(fleet) {
  const store = await openStore(storeLocation(fleet.env), fleet.env);
  const redis = new Redis({ path: privateSocket(fleet.data) });
  const signer = createSigner(generateKeyPem());
  let serial = 0;

  /** `files` become artifacts, and the other fields replace those of a commit that passed. */
  async function manifestOf(
    tenant,
    { id = `seeded-${++serial}`, title = id, task = {}, files = {}, run = {}, ...fields },
  ) {
    const now = new Date(Date.now() + ++serial - 1000).toISOString();
    const artifacts = {};
    for (const [name, text] of Object.entries(files))
      artifacts[name] = await store.tenant(tenant).blobs.put(Buffer.from(text));
    const report = patchReport(id, { tenant, artifacts, accepted_at: now, policy_source: "base" });
    const decision = decide(report, []);
    report.task = { kind: "commit", repo: REPO, head: HEAD, ...task, labels: { title, ...task.labels } };
    report.subject = {
      repo: report.task.repo,
      head: HEAD,
      base: "b".repeat(40),
      merge_base: "b".repeat(40),
      tree: "c".repeat(40),
      after: task.after,
    };
    const manifest = toManifest(report, decision);
    return { ...manifest, ...fields, run: { ...manifest.run, started_at: now, finished_at: now, ...run } };
  }

  return {
    of: (tenant) => ({
      store: store.tenant(tenant),
      async seed(...reviews) {
        const manifests = [];
        for (const review of reviews) manifests.push(await manifestOf(tenant, review));
        await store.tenant(tenant).add(manifests.map((manifest) => ({ manifest, envelope: signer.sign(manifest) })));
        await new Completion(redis, 1000).index(manifests);
      },
    }),
    redis,
    close() {
      redis.disconnect();
      store.close();
    },
  };
}
