import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { findProgram } from "@veto/installation";
import { expect, test } from "vitest";
import { scratchFolder, writeFiles } from "../../../../test/support/scratch.ts";
import { checkedRepository } from "../../../../test/support/tasks.ts";
import { veto } from "../testing/run.ts";

async function withOneReview() {
  const [data, repo] = [scratchFolder(), checkedRepository()];
  const run = (args, env = {}) => veto(args, { env: { VETO_DATA: data, ...env }, cwd: data });
  const { out } = await run(["review", "--repo", repo.path, "--head", "good", "--id", "one", "--json"]);
  return { data, run, manifest: JSON.parse(out) };
}

test("a backup that is copied back gives the same review, and a mistyped source is not made", async () => {
  const { data, run, manifest } = await withOneReview();
  expect(await run(["store", "copy", "store", "backup"])).toMatchObject({
    code: 0,
    out: expect.stringContaining("0 problems"),
  });
  const restored = scratchFolder();
  await run(["store", "copy", "backup/", join(restored, "store")]);
  expect(JSON.parse((await run(["show", "one", "--json"], { VETO_DATA: restored })).out)).toEqual(manifest);

  writeFiles(data, { [`store/tenants/default/blobs/${"0".repeat(64)}`]: "damaged" });
  const again = await run(["store", "copy", "store", "backup", "--json"]);
  expect([again.code, JSON.parse(again.out)]).toMatchObject([1, { copied: 0, problems: 1 }]);
  for (const [from, to, complaint] of [
    ["stor", "other", "there is no store at"],
    ["store", "store/inside", "must be apart"],
    ["store", "https://example.test/a", "must be a folder or s3://"],
  ]) {
    expect(await run(["store", "copy", from, to])).toMatchObject({ code: 2, err: expect.stringContaining(complaint) });
  }
  expect(["stor", "other"].filter((name) => existsSync(join(data, name)))).toEqual([]);
});

test("gc removes a manifest only under a retention that it is older than", async () => {
  const { run } = await withOneReview();
  const isKeptBy = async (flags, env?) => {
    expect((await run(["gc", ...flags], env)).code).toBe(0);
    return (await run(["show", "one"])).code === 0;
  };
  expect(await isKeptBy(["--logs-days", "0"])).toBe(true);
  expect(await isKeptBy(["--manifests-days", "1"], { VETO_RETENTION_DAYS: "0.00000001" })).toBe(true);
  expect(await isKeptBy(["--dry-run"], { VETO_RETENTION_DAYS: "0.00000001" })).toBe(true);
  expect((await run(["gc"], { VETO_RETENTION_DAYS: "0" })).err).toContain("VETO_RETENTION_DAYS");
  expect(await isKeptBy([], { VETO_RETENTION_DAYS: "0.00000001" })).toBe(false);
});

test("cosign matches the reviewed commit, and no other", async () => {
  const { data, run, manifest } = await withOneReview();
  writeFiles(data, {
    "bundle.json": (await run(["show", "one", "--sigstore"])).out,
    "public.pem": (await run(["key"])).out,
  });
  const flags =
    "--key public.pem --insecure-ignore-tlog --type urn:veto:review:v1 --bundle bundle.json --digestAlg gitCommit";
  // With no network, so that it can ask no transparency log.
  const cosign = (commit) =>
    spawnSync(
      "unshare",
      ["-rn", findProgram("cosign"), "verify-blob-attestation", ...flags.split(" "), "--digest", commit],
      {
        cwd: data,
        encoding: "utf8",
      },
    );
  expect(cosign(manifest.subject.head)).toMatchObject({ status: 0, stderr: expect.stringContaining("Verified OK") });
  expect(cosign(manifest.subject.base)).toMatchObject({ status: 1, stderr: expect.stringContaining("does not match") });
});
