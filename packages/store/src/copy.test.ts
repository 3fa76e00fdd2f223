import { existsSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "@veto/core";
import { patchReport } from "@veto/core/testing";
import { expect, test, vi } from "vitest";
import { scratchFolder, writeFiles } from "../../../test/support/scratch.ts";
import { copyStore, IDENTITY_FILE, openStore } from "./index.ts";
import { idsIn, newSigner, range, save } from "./testing/contract-suite.ts";

async function pair() {
  const [from, to] = await Promise.all([scratchFolder(), scratchFolder()].map((folder) => openStore(folder, {})));
  const heard = [];
  const hear = (message) => heard.push(message);
  const copy = (options?) => copyStore(from, to, { onProblem: hear, onExtra: hear, ...options });
  return { from, to, heard, copy, signer: newSigner() };
}

test("a copy that was cut short goes on, and writes nothing twice", async () => {
  const { from, to, copy, signer } = await pair();
  await save(
    range(300).map((n) => patchReport(`r${n}`)),
    { store: from, signer },
  );
  const stop = new AbortController();
  await expect(
    copy({ signal: stop.signal, onProgress: ({ copied }) => copied > 100 && stop.abort() }),
  ).rejects.toThrow();
  expect(await idsIn(to.tenant("default"))).toHaveLength(256);
  expect(await copy()).toMatchObject({ copied: 44, present: 258, problems: 0 });
  expect(await idsIn(to.tenant("default"))).toHaveLength(300);
});

test("a second copy brings changed records and repairs blobs, and names what the source no longer has", async () => {
  const { from, to, heard, copy } = await pair();
  const digest = await from.tenant("default").blobs.put(Buffer.from("log"));
  for (const name of ["kept", "gone"]) await from.records("tokens").put(name, { revoked: false });
  await copy();
  await from.records("tokens").put("kept", { revoked: true });
  await from.driver.objects.remove("records/tokens/gone.json");
  writeFiles(to.location, { [`tenants/default/blobs/${digest.slice(7)}`]: "lot" });
  expect(await copy()).toMatchObject({ copied: 2, extra: 1, problems: 0 });
  expect([await to.records("tokens").get("kept"), heard]).toEqual([{ revoked: true }, ["records/tokens/gone.json"]]);
  expect(String(await to.tenant("default").blobs.get(digest))).toBe("log");
});

test("damage is not copied, and neither a manifest nor a newer record is replaced", async () => {
  const { from, to, heard, copy, signer } = await pair();
  await save([patchReport("same"), patchReport("other")], { store: from, signer });
  await save([patchReport("same", { cancelled: "first" })], { store: to, signer });
  const blob = `tenants/default/blobs/${sha256("log").slice(7)}`;
  writeFiles(from.location, { [blob]: "lot", "records/tokens/a.json": '"active"' });
  utimesSync(join(from.location, "records/tokens/a.json"), 1000, 1000);
  await to.records("tokens").put("a", "revoked");
  expect(await copy()).toMatchObject({ copied: 1, problems: 3 });
  expect(heard.join("\n")).toMatch(/a.json is newer.*\n.*damaged in the source.*\n.*another manifest/);
  expect((await to.tenant("default").review("same")).manifest.outcome).toBe("cancelled");
  expect([await to.records("tokens").get("a"), existsSync(join(to.location, blob))]).toEqual(["revoked", false]);
});

test("a write that the target loses is a problem", async () => {
  const { from, to, heard, copy } = await pair();
  await from.records("tokens").put("a", 1);
  vi.spyOn(to.driver.objects, "put").mockResolvedValue(undefined);
  expect([(await copy()).problems, heard]).toEqual([1, [expect.stringContaining("did not come back")]]);
});

test("the store of another fleet is refused", async () => {
  const { from, to, copy } = await pair();
  for (const store of [from, to]) await store.driver.objects.put(IDENTITY_FILE, JSON.stringify({ id: store.location }));
  await expect(copy()).rejects.toThrow("another fleet");
});
