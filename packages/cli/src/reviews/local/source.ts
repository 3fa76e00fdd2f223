import {
  DEFAULT_TENANT,
  giveSignoff,
  InputError,
  matchesFilter,
  type ReviewSummary,
  summarizeManifest,
  summarizeSeries,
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
      const rows: ReviewSummary[] = [];
      for await (const manifest of tenant.manifests({ onDamage: (error) => note(io, `Skipped: ${error.message}`) })) {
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
    setSecret: (request) => tenant.secrets.set(request, "local"),
    removeSecret: async (key) => (await tenant.secrets.remove(key)) ?? absent(`secret ${key.name} of ${key.repo}`),
    flakyTests: (repo) => tenant.flaky.list(repo),
    addFlakyTest: (request) => tenant.flaky.add(request, "local"),
    removeFlakyTest: async ({ repo, name }) =>
      (await tenant.flaky.remove(repo, name)) ?? absent(`flaky test ${name} of ${repo}`),
    async signOff(id, request) {
      return source.review(
        await giveSignoff((await stored(id)).manifest, { ...request, by: "local" }, tenant.signoffs),
      );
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
