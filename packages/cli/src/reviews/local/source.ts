import {
  DEFAULT_TENANT,
  giveSignoff,
  InputError,
  inboxAmong,
  matchesFilter,
  type NewAuditEntry,
  type ReviewSummary,
  summarizeManifest,
  summarizeSeries,
  takeBackSignoff,
} from "@veto/core";
import type { StoredReview } from "@veto/store";
import type { Io } from "../../io.ts";
import { note } from "../output/lines.ts";
import type { Source } from "../source-contract.ts";
import type { SandboxFlags } from "./checker.ts";
import { openLocalStore } from "./store.ts";

export async function localSource(io: Io, flags: SandboxFlags): Promise<Source> {
  const store = await openLocalStore(io.env);
  const tenant = store.tenant(DEFAULT_TENANT);
  const absent = (what: string): never => {
    throw new InputError(`there is no ${what} in ${store.location}`);
  };
  const stored = async (id: string): Promise<StoredReview> => (await tenant.review(id)) ?? absent(`review ${id}`);
  const audit = (entry: Omit<NewAuditEntry, "by">) => tenant.audit.add({ ...entry, by: "local" });
  const source: Source = {
    origin: "local",
    get: async (id) => ({ id, state: "done", manifest: (await stored(id)).manifest }),
    wait: async (id) => (await stored(id)).manifest,
    // A review is in this store only once it is done.
    async *follow() {},
    attestation: async (id) => (await stored(id)).envelope,
    blob: async (digest) =>
      (await tenant.blobs.get(digest)) ??
      (await tenant.hiddenBlobs.get(digest)) ??
      absent(`blob ${digest} (\`veto gc\` removes old ones)`),
    async *listAll(filter = {}) {
      const manifests = tenant.manifests({ onDamage: (error) => note(io, `Skipped: ${error.message}`) });
      if (filter.needs_signoff) return yield* (await inboxAmong(manifests)).filter((row) => matchesFilter(row, filter));
      const rows: ReviewSummary[] = [];
      for await (const manifest of manifests) {
        const row = summarizeManifest(manifest);
        if (matchesFilter(row, filter)) rows.push(row);
      }
      yield* rows.sort((a, b) => Date.parse(b.accepted_at) - Date.parse(a.accepted_at));
    },
    async series(name) {
      const attempts = await tenant.series(name);
      return attempts.length > 0 ? summarizeSeries(name, attempts) : absent(`series ${name}`);
    },
    keys: () => store.keys(),
    secrets: (filter) => tenant.secrets.list(filter?.repo),
    async setSecret(request) {
      const secret = await tenant.secrets.set(request, "local");
      await audit({ action: "secret.set", repo: secret.repo, target: secret.name });
      return secret;
    },
    async removeSecret(key) {
      const secret = (await tenant.secrets.remove(key)) ?? absent(`secret ${key.name} of ${key.repo}`);
      await audit({ action: "secret.removed", repo: secret.repo, target: secret.name });
      return secret;
    },
    flakyTests: (repo) => tenant.flaky.list(repo),
    async addFlakyTest(request) {
      const test = await tenant.flaky.add(request, "local");
      await audit({ action: "flaky.added", repo: test.repo, target: test.name, details: { until: test.until } });
      return test;
    },
    async removeFlakyTest({ repo, name }) {
      const test = (await tenant.flaky.remove(repo, name)) ?? absent(`flaky test ${name} of ${repo}`);
      await audit({ action: "flaky.removed", repo: test.repo, target: test.name });
      return test;
    },
    async signOff(id, request) {
      const { manifest } = await stored(id);
      return source.review(await giveSignoff(manifest, { ...request, by: "local" }, tenant.signoffs, audit));
    },
    async withdrawSignoff(id, request) {
      const { manifest } = await stored(id);
      return source.review(await takeBackSignoff(manifest, { ...request, by: "local" }, tenant.signoffs, audit));
    },
    async *audit(filter = {}) {
      if (filter.tenant !== undefined) throw new InputError("--tenant needs a fleet");
      let { cursor } = filter;
      do {
        const page = await tenant.audit.page({ ...filter, cursor });
        yield* page.entries;
        cursor = page.next_cursor ?? undefined;
      } while (cursor !== undefined);
    },
    async review(task) {
      const checker = await (await import("./checker.ts")).openLocalChecker(io, flags);
      try {
        await checker.admit(task);
        return await checker.review(task);
      } finally {
        await checker.close();
      }
    },
    close: () => store.close(),
  };
  return source;
}
