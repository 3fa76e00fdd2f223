import { createSigner, generateKeyPem, verifyEnvelope } from "@veto/attest";
import { sha256 } from "@veto/core";
import { attemptReport, patchReport } from "@veto/core/testing";
import { openStore } from "@veto/store";
import { expect, test } from "vitest";
import { scratchFolder } from "../../../test/support/scratch.ts";
import { finalize } from "./finalize.ts";

const newSigner = () => createSigner(generateKeyPem());
const signer = newSigner();

async function fresh() {
  const folder = scratchFolder();
  const open = () => openStore(folder, {});
  const store = await open();
  return { open, store, finish: (...reports) => finalize(reports, { store, signer }) };
}

test("a batch of several tenants and series comes back in order, signed, and is there after reopening", async () => {
  const { open, finish } = await fresh();
  const reports = Array.from({ length: 20 }, (_, n) =>
    patchReport(`r${n >> 1}`, { tenant: n % 2 ? "red" : "blue", task: n % 3 ? {} : { series: "loop" } }),
  );
  const results = await finish(...reports);
  const reopened = await open();
  const pems = (await reopened.keys()).map(({ pem }) => pem);
  for (const [index, { tenant, id }] of reports.entries()) {
    const { envelope, manifest, created } = results[index];
    expect({ ...manifest, created }).toMatchObject({ tenant, id, outcome: "passed", created: true });
    expect(await reopened.tenant(tenant).review(id)).toEqual({ envelope, manifest });
    expect(verifyEnvelope(envelope, pems)).toEqual(manifest);
  }
  expect(await reopened.tenants()).toEqual(["blue", "red"]);
});

test.each([
  ["signed by an unknown key", (manifest) => newSigner().sign(manifest), /does not verify/],
  ["that belongs to another review", (manifest) => signer.sign({ ...manifest, id: "b" }), /another review/],
  ["that belongs to another tenant", (manifest) => signer.sign({ ...manifest, tenant: "red" }), /another review/],
  [
    "that was edited",
    (manifest) => ({ ...signer.sign(manifest), payload: signer.sign({ ...manifest, outcome: "approved" }).payload }),
    /does not match/,
  ],
])("finalize never completes on a stored envelope %s", async (_, forge, message) => {
  const { store, finish } = await fresh();
  const [{ manifest }] = await finish(patchReport("model"));
  const json = Buffer.from(JSON.stringify(forge({ ...manifest, id: "a" })));
  await store.driver.envelopes.create("tenants/default/manifests", [{ name: sha256("a").slice(7), json }]);
  await expect(finish(patchReport("a"))).rejects.toMatchObject({
    name: "DamageError",
    message: expect.stringMatching(message),
  });
});

test("what another finalizer's key signed first is verified, and kept", async () => {
  const { open, finish } = await fresh();
  const [first] = await finalize([patchReport("a")], { store: await open(), signer: newSigner() });
  expect(await finish(patchReport("a", { cancelled: "late" }))).toEqual([{ ...first, created: false }]);
});

test("an attempt whose series is damaged still ends, with a warning", async () => {
  const { store, finish } = await fresh();
  await finish(attemptReport("a", 0.1));
  await store.driver.objects.put(`tenants/default/series/${sha256("loop").slice(7)}-1.json`, "{");
  const [{ manifest }] = await finish(attemptReport("b", 0.2));
  expect([manifest.series, manifest.warnings.at(-1).code]).toEqual([undefined, "series_damaged"]);
});
