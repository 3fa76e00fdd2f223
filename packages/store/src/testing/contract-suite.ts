import { createSigner, generateKeyPem } from "@veto/attest";
import { decide, InputError, sha256, standingOf, toManifest, toSeriesEntry, unreviewedReport } from "@veto/core";
import { attemptReport, patchReport } from "@veto/core/testing";
import { expect, test } from "vitest";
import { scratchFolder } from "../../../../test/support/scratch.ts";
import {
  changeTenant,
  collectGarbage,
  copyStore,
  DamageError,
  expireManifests,
  openStore,
  readTenant,
  tenantNames,
} from "../index.ts";
import { hashed } from "../layout.ts";

export const newSigner = () => createSigner(generateKeyPem());
export const range = (length) => Array.from({ length }, (_, index) => index);

/** Writes reviews as a finalizer would: as one batch, or one by one if they are attempts of a series. */
export async function save(reports, { store, signer }) {
  await store.recordKey(signer);
  const tenant = store.tenant("default");
  const sign = (report, standing) => {
    const manifest = toManifest(report, decide(report, []), standing);
    return { manifest, envelope: signer.sign(manifest) };
  };
  if (!reports[0]?.task.series) return tenant.add(reports.map((report) => sign(report)));
  const written = [];
  for (const report of reports) {
    const append = tenant.seriesWriter(report.task.series);
    written.push(await append(toSeriesEntry(report, decide(report, [])), (standing) => sign(report, standing)));
  }
  return written;
}

export async function idsIn(tenant, query) {
  const ids = [];
  for await (const { id } of tenant.manifests(query)) ids.push(id);
  return ids.sort();
}

/** What every store promises. `newPlace()` gives a function that opens one and the same empty store each time. */
export function storeContract(newPlace) {
  const signer = newSigner();
  const fresh = async () => {
    const open = newPlace();
    const store = await open();
    return {
      open,
      store,
      tenant: store.tenant("default"),
      write: (...reports) => save(reports, { store, signer }),
    };
  };

  test("a new store is empty and answers a probe", async () => {
    const { store, tenant } = await fresh();
    await Promise.all([store.probe(), store.probe()]);
    expect(await tenant.review("absent")).toBeUndefined();
    expect(await store.records("tokens").get("absent")).toBeUndefined();
    const lists = [store.tenants(), store.keys(), tenant.series("x"), idsIn(tenant), store.records("tokens").names()];
    expect(await Promise.all(lists)).toEqual([[], [], [], [], []]);
  });

  test("a copy to a folder and back holds all that the store did", async () => {
    const [{ store, tenant, write }, back] = [await fresh(), await fresh()];
    const [{ envelope }] = await write(patchReport("a"), patchReport("b"));
    await write(attemptReport("c", 0.1), attemptReport("d", 0.2));
    const digest = await tenant.hiddenBlobs.put(Buffer.from("log"));
    await store.records("tokens").put("one", { name: "agent" });
    const between = await openStore(scratchFolder(), {});
    const options = { onProblem: expect.unreachable, onExtra: expect.unreachable };
    await copyStore(store, between, options);
    expect(await copyStore(between, back.store, options)).toMatchObject({ copied: 10, present: 0 });
    expect(await copyStore(store, back.store, options)).toMatchObject({ copied: 0, present: 10 });
    expect([(await back.tenant.review("a")).envelope, await back.store.keys()]).toEqual([envelope, await store.keys()]);
    expect(String(await back.tenant.hiddenBlobs.get(digest))).toBe("log");
    expect((await back.write(attemptReport("e", 0.3)))[0].manifest.series.score_history).toEqual([0.1, 0.2, 0.3]);
  });

  test("old manifests expire, and those of a series only with its last attempt", async () => {
    const { store, tenant, write } = await fresh();
    const finished = (report, at) => ({ ...report, run: { ...report.run, finished_at: new Date(at).toISOString() } });
    await write(finished(patchReport("old"), 0), finished(patchReport("new"), Date.now()));
    await write(finished(attemptReport("first", 0.1), 0));
    const expire = (olderThanMs, dryRun?) =>
      expireManifests(store, { olderThanMs, dryRun, onDamage: expect.unreachable });
    expect(await expire(0, true)).toEqual({ manifests: 0, removedManifests: 3 });
    expect(await expire(3_600_000)).toEqual({ manifests: 2, removedManifests: 1 });
    expect([await idsIn(tenant), await tenant.review("old")]).toEqual([["first", "new"], undefined]);
    await expire(0);
    expect((await write(attemptReport("again", 0.2)))[0].manifest.series.attempt).toBe(1);
    expect(await idsIn(tenant)).toEqual(["again"]);
  });

  test("a blob can be read in pieces", async () => {
    const { blobs } = (await fresh()).tenant;
    for (const bytes of [Buffer.alloc(0), Buffer.alloc(1_200_000, "pieces!")]) {
      const { content, ...entry } = await blobs.open(await blobs.put(bytes));
      expect([entry, Buffer.concat(await content.toArray()).equals(bytes)]).toEqual([{ bytes: bytes.length }, true]);
    }
    expect(await blobs.open(sha256("absent"))).toBeUndefined();
  });

  test("a batch comes back in order, and is there after reopening", async () => {
    const { open, write } = await fresh();
    const ids = range(10).map((n) => `r${n}`);
    const results = await write(...ids.map((id) => patchReport(id)));
    const reopened = await open();
    const found = await Promise.all(ids.map((id) => reopened.tenant("default").review(id)));
    expect(results).toEqual(found.map((review) => ({ ...review, created: true })));
    expect([await reopened.tenants(), await idsIn(reopened.tenant("default"))]).toEqual([["default"], ids]);
  });

  test("the first write wins, within a batch and across batches", async () => {
    const { tenant, write } = await fresh();
    const withdrawn = patchReport("a", { cancelled: "withdrawn" });
    const results = [...(await write(patchReport("a"), withdrawn)), ...(await write(withdrawn, patchReport("b")))];
    expect(results.map(({ created }) => created)).toEqual([true, false, false, true]);
    expect(results.map(({ manifest }) => manifest.outcome)).toEqual(Array(4).fill("passed"));
    const listed = [];
    for await (const { id, outcome } of tenant.manifests()) listed.push(`${id} ${outcome}`);
    expect(listed.sort()).toEqual(["a passed", "b passed"]);
  });

  test("finalizers that race, each with its own key, agree on one manifest for each review", async () => {
    const { open } = await fresh();
    const race = async (submitter) =>
      save(
        range(12).map((n) => patchReport(`r${n}`, { submitter })),
        { store: await open(), signer: newSigner() },
      );
    const all = await Promise.all(["a", "b", "c"].map(race));
    for (const n of range(12)) {
      expect(new Set(all.map((results) => results[n].envelope.payload)).size).toBe(1);
      expect(all.filter((results) => results[n].created)).toHaveLength(1);
    }
  });

  test("ids and series names are free text", async () => {
    const { tenant, write } = await fresh();
    const names = ["../../format.json", "a/b", "A/B", "é ü?#%2f", "語".repeat(200)];
    await write(...names.map((name) => patchReport(name, { task: { series: name } })));
    expect(await idsIn(tenant)).toEqual(names.toSorted());
    for (const name of names) expect(await tenant.series(name)).toMatchObject([{ id: name }]);
  });

  test("a tenant sees nothing of another's", async () => {
    const { store, tenant, write } = await fresh();
    await write(attemptReport("a", 0.5));
    const digest = await tenant.blobs.put(Buffer.from("log"));
    const other = store.tenant("defaul");
    const seen = [other.review("a"), other.series("loop"), other.blobs.get(digest), other.blobs.touch(digest)];
    expect(await Promise.all([...seen, idsIn(other)])).toEqual([undefined, [], undefined, false, []]);
    expect(await other.blobs.get(`sha256:../../default/blobs/${digest.slice(7)}`)).toBeUndefined();
    expect(() => store.tenant("../default")).toThrow(InputError);
  });

  test("manifests can be listed from a time on", async () => {
    const { tenant, write } = await fresh();
    const sinceMs = Date.now();
    await write(patchReport("a"));
    expect(await idsIn(tenant, { sinceMs })).toEqual(["a"]);
    expect(await idsIn(tenant, { sinceMs: sinceMs + 3_600_000 })).toEqual([]);
  });

  test("a series carries its history and notices a plateau", async () => {
    const { tenant, write } = await fresh();
    await write(attemptReport("a", 0.4), attemptReport("b", 0.41));
    const [{ manifest }] = await write(attemptReport("c", 0.41));
    expect(manifest.series).toEqual({ name: "loop", attempt: 3, score_history: [0.4, 0.41, 0.41], plateau: true });
    expect((await tenant.series("loop")).map(({ next_hint }) => next_hint)).toEqual(["after a", "after b", "after c"]);
  });

  test("a series counts each attempt once when finalizers race and every report arrives twice", async () => {
    const { open, tenant } = await fresh();
    const reports = range(8).map((n) => attemptReport(`r${n}`, n / 10));
    const cancelled = reports.map((report) => unreviewedReport(report, { cancelled: "superseded" }, report.run));
    const deliveries = [reports, reports.toReversed(), cancelled];
    const all = await Promise.all(deliveries.map(async (batch) => save(batch, { store: await open(), signer })));
    const attempts = await tenant.series("loop");
    expect(attempts.map(({ id }) => id).sort()).toEqual(reports.map(({ id }) => id));
    expect(all.flat().filter(({ created }) => created)).toHaveLength(8);
    for (const { manifest } of all.flat()) {
      const upToIt = attempts.slice(0, manifest.series.attempt);
      expect(upToIt.at(-1)).toMatchObject({ id: manifest.id, outcome: manifest.outcome });
      expect(manifest.series).toEqual(standingOf("loop", upToIt));
    }
  });

  test("an attempt whose finalizer died before its manifest is completed by the next", async () => {
    const { open, tenant, write } = await fresh();
    const dying = await open();
    dying.driver.envelopes.create = () => Promise.reject(new Error("killed"));
    await expect(save([attemptReport("a", 0.1)], { store: dying, signer: newSigner() })).rejects.toThrow("killed");
    expect(await tenant.review("a")).toBeUndefined();
    const results = await write(attemptReport("b", 0.2), attemptReport("a", 0.1));
    expect(results.map(({ manifest }) => manifest.series.score_history)).toEqual([[0.1, 0.2], [0.1]]);
  });

  test("keys rotate, and what the old key signed stays", async () => {
    const { store, write } = await fresh();
    const [old] = await write(patchReport("a"));
    const next = newSigner();
    await store.publishKey(next);
    await write(patchReport("b"));
    expect(await store.keys()).toEqual([
      { keyid: next.keyid, pem: next.publicPem, current: true },
      { keyid: signer.keyid, pem: signer.publicPem, current: false },
    ]);
    expect(await save([patchReport("a")], { store, signer: next })).toEqual([{ ...old, created: false }]);
  });

  test("a damaged manifest stops a listing, unless the caller asks to hear of it", async () => {
    const { store, tenant, write } = await fresh();
    await write(patchReport("a"));
    await store.driver.envelopes.create("tenants/default/manifests", [{ name: hashed("b"), json: Buffer.from("{") }]);
    await expect(idsIn(tenant)).rejects.toThrow(DamageError);
    const heard = [];
    expect(await idsIn(tenant, { onDamage: ({ message }) => heard.push(message) })).toEqual(["a"]);
    expect(heard).toEqual([expect.stringContaining(hashed("b"))]);
  });

  test.each([0, 5, 9_000_000])("a blob of %i bytes comes back whole, also after a touch", async (size) => {
    const { blobs } = (await fresh()).tenant;
    const bytes = Buffer.alloc(size, "veto\0");
    expect(await blobs.put(bytes)).toBe(sha256(bytes));
    expect(await blobs.touch(sha256(bytes))).toBe(true);
    expect(bytes.equals(await blobs.get(sha256(bytes)))).toBe(true);
  });

  test("a blob that does not match its digest is refused, and putting it again repairs it", async () => {
    const { store, tenant } = await fresh();
    const digest = await tenant.blobs.put(Buffer.from("1 failed"));
    await store.driver.objects.put(`tenants/default/blobs/${digest.slice(7)}`, "0 failed");
    await expect(tenant.blobs.get(digest)).rejects.toThrow(DamageError);
    await tenant.blobs.put(Buffer.from("1 failed"));
    expect(String(await tenant.blobs.get(digest))).toBe("1 failed");
  });

  test("touching a blob makes it new", async () => {
    const { store, tenant } = await fresh();
    const digest = await tenant.blobs.put(Buffer.from("patch"));
    const modified = async () =>
      (await store.driver.objects.stat(`tenants/default/blobs/${digest.slice(7)}`)).modifiedMs;
    const before = await modified();
    await expect.poll(() => tenant.blobs.touch(digest).then(modified)).toBeGreaterThan(before);
  });

  test("records are replaced, listed and kept to plain names", async () => {
    const records = (await fresh()).store.records("tokens");
    await records.put("b", { revoked: false });
    await records.put("b", { revoked: true });
    await records.put("a", 0);
    expect([await records.names(), await records.get("a"), await records.get("b")]).toEqual([
      ["a", "b"],
      0,
      { revoked: true },
    ]);
    expect(await records.get("../../format")).toBeUndefined();
    await expect(records.put("../x", 1)).rejects.toThrow(InputError);
  });

  test("garbage collection takes old blobs, and nothing else", async () => {
    const { store, tenant, write } = await fresh();
    const [{ envelope }] = await write(attemptReport("a", 0.5));
    await store.records("tokens").put("t", 1);
    const [kept, log] = await Promise.all(["input", "log"].map((text) => tenant.blobs.put(Buffer.from(text))));
    await store.tenant("red").blobs.put(Buffer.from("input"));
    const keep = new Set([`default/${kept}`]);
    const expected = { blobs: 1, bytes: 5, removedBlobs: 2, removedBytes: 8, removedTemporary: 0 };
    expect(await collectGarbage(store, { olderThanMs: 3_600_000 })).toMatchObject({ blobs: 3, removedBlobs: 0 });
    expect(await collectGarbage(store, { olderThanMs: 0, keep, dryRun: true })).toEqual(expected);
    expect(await collectGarbage(store, { olderThanMs: 0, keep })).toEqual(expected);
    expect([await tenant.blobs.touch(kept), await tenant.blobs.touch(log)]).toEqual([true, false]);
    expect((await tenant.review("a")).envelope).toEqual(envelope);
    for (const rest of [tenant.series("loop"), store.keys(), store.records("tokens").names()])
      expect(await rest).toHaveLength(1);
  });

  test("changes to a tenant through two connections at once all survive", async () => {
    const { open, store } = await fresh();
    const other = await open();
    const changes = { max_backlog: 1, max_backlog_mb: 2, max_slots: 3, allowed_repos: ["/srv"] };
    await Promise.all(
      Object.entries(changes).map(([name, value], at) =>
        changeTenant(at % 2 ? store : other, "red", { [name]: value }),
      ),
    );
    expect([await readTenant(other, "red"), await tenantNames(store)]).toMatchObject([changes, ["default", "red"]]);
  });

  test("the audit trail pages across days, holds an equal entry once, and outlasts retention", async () => {
    const { store, tenant } = await fresh();
    const times = [
      "2020-01-02T00:00:00.000Z",
      "2020-01-01T23:59:59.999Z",
      "2020-01-01T10:00:00.000Z",
      "2019-12-31T10:00:00.000Z",
    ];
    for (const at of [...times, ...times]) await tenant.audit.add({ action: "queue.landed", by: "lead", at });
    await collectGarbage(store, { olderThanMs: 0 });
    await expireManifests(store, { olderThanMs: 0 });
    const timesIn = ({ entries }) => entries.map(({ at }) => at);
    const first = await tenant.audit.page({ limit: 2 });
    const second = await tenant.audit.page({ limit: 2, cursor: first.next_cursor });
    expect([...timesIn(first), ...timesIn(second), second.next_cursor]).toEqual([...times, null]);
    expect(timesIn(await tenant.audit.page({ since: times[2], until: "2020-01-02T00:59:59.999+01:00" }))).toEqual(
      times.slice(1, 3),
    );
    expect((await store.tenant("red").audit.page({})).entries).toEqual([]);
  });

  test("a store of a later format is refused", async () => {
    const { open, store } = await fresh();
    await store.driver.objects.put("format.json", '{"schema":"veto.store.v2"}');
    await expect(open()).rejects.toMatchObject({
      name: "InputError",
      message: expect.stringMatching(/veto.store.v2.*upgrade/),
    });
  });
}
