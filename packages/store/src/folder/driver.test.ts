import { randomUUID } from "node:crypto";
import { cpSync, readdirSync, readFileSync, renameSync, statSync, truncateSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "@veto/core";
import { patchReport } from "@veto/core/testing";
import { describe, expect, test } from "vitest";
import { scratchFolder, writeFiles } from "../../../../test/support/scratch.ts";
import { collectGarbage, DamageError, openStore, StoreError } from "../index.ts";
import { hashed } from "../layout.ts";
import { idsIn, newSigner, range, save, storeContract } from "../testing/contract-suite.ts";

describe("the contract, in a folder", () =>
  storeContract(() => {
    const folder = join(scratchFolder(), "new/store");
    return () => openStore(folder, {});
  }));

async function filled(reports) {
  const root = join(scratchFolder(), "store");
  const store = await openStore(root, {});
  const signer = newSigner();
  await save(reports, { store, signer });
  const fileOf = (id) => join(root, `tenants/default/manifests/${hashed(id)}.jsonl`);
  return { root, store, signer, fileOf, tenant: store.tenant("default") };
}

test("a batch is one JSON Lines file under each of its names, and leaves no temporary file", async () => {
  const { root, fileOf, tenant } = await filled(["a", "b"].map((id) => patchReport(id)));
  expect(statSync(fileOf("a"))).toMatchObject({ nlink: 2, ino: statSync(fileOf("b")).ino });
  const lines = readFileSync(fileOf("a"), "utf8").trimEnd().split("\n").map(JSON.parse);
  expect(lines).toContainEqual({ name: hashed("a"), envelope: (await tenant.review("a")).envelope });
  expect(readdirSync(join(root, "tmp"))).toEqual([]);
});

test("large envelopes are spread over several packs", async () => {
  const reports = range(7).map((n) => patchReport(`r${n}`, { submitter: "x".repeat(n === 3 ? 300_000 : 80_000) }));
  const { fileOf, tenant } = await filled(reports);
  expect(reports.map(({ id }) => statSync(fileOf(id)).nlink).sort()).toEqual([1, 1, 1, 2, 2, 2, 2]);
  expect(await idsIn(tenant)).toHaveLength(7);
});

test("a copy that lost its hard links holds the same reviews, each once", async () => {
  const { root, store, signer } = await filled([patchReport("a")]);
  await save([patchReport("a", { cancelled: "late" }), patchReport("b"), patchReport("c")], { store, signer });
  cpSync(root, `${root}-copy`, { recursive: true });
  const copy = (await openStore(`${root}-copy`, {})).tenant("default");
  expect(await idsIn(copy)).toEqual(["a", "b", "c"]);
  expect((await copy.review("a")).manifest.outcome).toBe("passed");
});

test("a pack that was cut short is damage, never an absent review", async () => {
  const { fileOf, tenant } = await filled(["a", "b"].map((id) => patchReport(id)));
  const [whole, cut] = readFileSync(fileOf("a"), "utf8").slice(0, 80).includes(hashed("a")) ? "ab" : "ba";
  truncateSync(fileOf("a"), statSync(fileOf("a")).size - 10);
  await expect(tenant.review(cut)).rejects.toThrow(DamageError);
  const heard = [];
  expect(await idsIn(tenant, { onDamage: ({ message }) => heard.push(message) })).toEqual([whole]);
  expect(heard).toEqual([expect.stringContaining(fileOf(cut))]);
});

test("a folder that goes away gives errors, is not made anew, and serves again when it is back", async () => {
  const { root, store, signer, tenant } = await filled([patchReport("a")]);
  const digest = await tenant.blobs.put(Buffer.from("log"));
  const calls = [
    () => tenant.review("a"),
    () => tenant.blobs.get(digest),
    () => tenant.blobs.touch(digest),
    () => idsIn(tenant),
    () => save([patchReport("b")], { store, signer }),
    store.tenants,
    store.probe,
  ];
  renameSync(root, `${root}-away`);
  for (const call of calls) await expect(call()).rejects.toThrow(StoreError);
  renameSync(`${root}-away`, root);
  for (const call of calls) await call();
  expect(await idsIn(tenant)).toEqual(["a", "b"]);
});

test("a file in the folder's place is named", async () => {
  const folder = scratchFolder();
  writeFiles(folder, { store: "text" });
  await expect(openStore(join(folder, "store"), {})).rejects.toThrow(`the store at ${folder}/store failed`);
});

test("garbage collection removes abandoned temporary files, but no fresh one and no stranger's file", async () => {
  const { root, store } = await filled([]);
  const [stale, fresh] = [randomUUID(), randomUUID()];
  writeFiles(join(root, "tmp"), { [stale]: "", [fresh]: "", "notes.txt": "" });
  for (const name of [stale, "notes.txt"]) utimesSync(join(root, "tmp", name), 1000, 1000);
  expect(await collectGarbage(store, { olderThanMs: 0 })).toMatchObject({ removedTemporary: 1 });
  expect(readdirSync(join(root, "tmp")).sort()).toEqual([fresh, "notes.txt"]);
  await expect(collectGarbage(store, { olderThanMs: Number.NaN })).rejects.toThrow(InputError);
});
