import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createSigner, generateKeyPem } from "@veto/attest";
import { giveSignoff, NothingToSignOff, policySchema, replayOf, sha256, signoffItem } from "@veto/core";
import { patchReport } from "@veto/core/testing";
import { openStore } from "@veto/store";
import { expect, test, vi } from "vitest";
import { scratchFolder } from "../../../test/support/scratch.ts";
import { finalize } from "./finalize.ts";

const signer = createSigner(generateKeyPem());
const DAY_MS = 86_400_000;
const itemOf = (name) => signoffItem({ kind: "test_removed", name, message: name, excerpt: name }, name);
const asking = (name) => ({ code: "tests_removed", message: name, item: itemOf(name) });

async function fixture() {
  const root = scratchFolder();
  const store = await openStore(root, {});
  const tenant = store.tenant("default");
  const review = async (task, { objections = [asking("a")], ...fields } = {}) => {
    const report = patchReport(crypto.randomUUID(), {
      task: { repo: "https://example.com/app", ...task },
      policy: policySchema.parse({ signoff: "ask", paths: { forbid: ["secret"] } }),
      ...fields,
    });
    const passed = ["commits", "apply", "paths", "harness"].map((name) => ({ name, message: "", objections: [] }));
    report.checks.push(...passed, { name: "asking", message: "", objections });
    return (await finalize([report], { store, signer }))[0].manifest;
  };
  const sign = (manifest, more = {}) =>
    giveSignoff(manifest, { by: "lead", why: "Intended", ...more }, tenant.signoffs);
  return { root, tenant, review, sign };
}

test("a sign-off holds for its item in its tenant, repository and series, and the first one stays", async () => {
  const { review, sign } = await fixture();
  const first = await review({ id: "first", series: "pr-1", supersede: true });
  const again = await sign(first);
  await expect(sign(first, { by: "another" })).rejects.toThrow("already signed off by lead");
  expect(again).toEqual({ ...first.task, id: undefined, supersede: undefined, follows: first.id });
  const given = [{ item: itemOf("a").item, by: "lead", why: "Intended" }];
  expect(await review(again)).toMatchObject({ outcome: "passed", signoff: { needed: [], given } });
  const pushed = { subject: { patch_digest: sha256("pushed") } };
  expect((await review({ series: "pr-1", repo: "https://EXAMPLE.com/app.git/" }, pushed)).outcome).toBe("passed");
  const others = [
    review({ series: "pr-2" }),
    review({}),
    review({ series: "pr-1", repo: "https://example.com/other" }),
    review({ series: "pr-1" }, { tenant: "other" }),
    review({ series: "pr-1" }, { objections: [asking("b")] }),
  ];
  for (const other of await Promise.all(others)) expect(other.reasons).toMatchObject([{ code: "signoff_required" }]);
});

test("with no series, it holds only for the very change", async () => {
  const { review, sign } = await fixture();
  expect((await review(await sign(await review({})))).outcome).toBe("passed");
  expect((await review({}, { subject: { patch_digest: sha256("pushed") } })).outcome).toBe("inconclusive");
});

test("items are chosen by the start of their digest, and a replay counts only the sign-offs that its review had", async () => {
  const { review, sign } = await fixture();
  const both = { objections: [asking("a"), asking("b")] };
  const none = await review({ series: "s" }, both);
  await expect(sign(none, { items: ["0000"] })).rejects.toThrow("not one of the review's open items");
  await expect(sign(none, { items: ["sha256:"] })).rejects.toThrow("several items");
  const one = await review(await sign(none, { items: [itemOf("a").item.slice(7, 15).toUpperCase()] }), both);
  expect(one.signoff).toMatchObject({ needed: [{ name: "b" }], given: [{ name: "a" }] });
  const all = await review(await sign(one), both);
  expect(all.outcome).toBe("passed");
  for (const { signoff, verdict_digest, ...rest } of [none, one, all]) {
    const replay = await review(replayOf({ ...rest, signoff }), both);
    expect(replay).toMatchObject({ signoff, verdict_digest });
    expect(replay.series).toBeUndefined();
  }
});

test("a review with no item costs no lookup, and its replay has no new field", async () => {
  const { review } = await fixture();
  const plain = await review({ series: "s" }, { objections: [] });
  expect(Object.keys(replayOf(plain)).sort()).toEqual(["kind", "patch", "repo"]);
  const store = await openStore(scratchFolder(), {});
  const get = vi.spyOn(store.driver.objects, "get");
  await finalize([patchReport("plain")], { store, signer });
  expect(get.mock.calls.filter(([path]) => path.includes("signoffs"))).toEqual([]);
});

test("a rejected, cancelled or passing review has nothing to sign off", async () => {
  const { review, sign } = await fixture();
  const failing = { code: "tests_failed", message: "" };
  for (const fields of [{ objections: [asking("a"), failing] }, { cancelled: "late" }, { objections: [] }]) {
    await expect(sign(await review({}, fields))).rejects.toThrow(NothingToSignOff);
  }
});

test("a damaged sign-off is asked again, and can be given again", async () => {
  const { root, review, sign } = await fixture();
  await sign(await review({}));
  const folder = join(root, "tenants/default/signoffs");
  const file = join(folder, readdirSync(folder)[0]);
  rmSync(file);
  writeFileSync(file, "{");
  expect((await review(await sign(await review({})))).outcome).toBe("passed");
});

test("tests that flake on a trusted base are recorded for 30 days from the last sighting, or until a person's date", async () => {
  const { tenant, review } = await fixture();
  const repo = "https://example.com/app.git";
  const summary = (...first) => {
    const groups = ["newly_failing", "failing_on_base", "fixed", "removed", "renamed"].map((name) => [
      name,
      { count: 0, first: [] },
    ]);
    return {
      total: 3,
      passed: 3,
      failed: 0,
      skipped: 0,
      ...Object.fromEntries(groups),
      flaky: { count: first.length, first },
    };
  };
  const seen = async (daysAgo, base_trusted = true) => {
    const at = new Date(Date.now() - daysAgo * DAY_MS).toISOString();
    await review(
      {},
      {
        base_trusted,
        tests: summary({ name: "connects", suite: "net", side: "base" }, { name: "new", side: "head" }),
        step_tests: { e2e: summary({ name: "loads", side: "base" }) },
        run: { ...patchReport("").run, finished_at: at },
      },
    );
    return new Date(Date.parse(at) + 30 * DAY_MS).toISOString();
  };
  await seen(31);
  await seen(1, false);
  expect(await tenant.flaky.names(repo)).toEqual([]);
  await seen(29);
  const { until: chosen } = await tenant.flaky.add(
    { repo, name: "loads", until: new Date(Date.now() + DAY_MS).toISOString() },
    "lead",
  );
  const until = await seen(1);
  expect(await tenant.flaky.list(repo)).toEqual([
    expect.objectContaining({ name: "net > connects", until }),
    expect.objectContaining({ name: "loads", until: chosen, added_by: "lead" }),
  ]);
  expect(await tenant.flaky.names("https://example.com/other")).toEqual([]);
});
