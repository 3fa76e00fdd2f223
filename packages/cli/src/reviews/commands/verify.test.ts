import { join } from "node:path";
import { createSigner, generateKeyPem } from "@veto/attest";
import { expect, test } from "vitest";
import { APPROVAL, fixture, manifestOf, PATCH } from "../testing/samples.ts";

const [signer, stranger] = [createSigner(generateKeyPem()), createSigner(generateKeyPem())];
const [HEAD, BASE] = ["a".repeat(40), "b".repeat(40)];
const KEYS = { "veto.pem": signer.publicPem, "other.pem": stranger.publicPem };

const signed = (review) => signer.sign(manifestOf({ task: { review } }));
const verify = (envelope, ...flags) =>
  fixture({ ...KEYS, "e.json": JSON.stringify(envelope), "fix.patch": PATCH }).run([
    "verify",
    "e.json",
    "--any-subject",
    ...flags,
  ]);

test("only an approval passes, unless another outcome is accepted", async () => {
  const exitOf = async (review, ...flags) => (await verify(signed(review), "--key", "veto.pem", ...flags)).code;
  expect(await exitOf(APPROVAL)).toBe(0);
  expect(await exitOf(undefined)).toBe(1);
  expect(await exitOf(undefined, "--accept", "inconclusive", "Passed")).toBe(0);
  expect(await exitOf("{pass: false}", "--accept", "passed")).toBe(1);
  expect(await exitOf(APPROVAL, "--accept", "fine")).toBe(2);
});

test("a gate that names no change is refused, whatever else it demands", async () => {
  const { run } = fixture({ ...KEYS, "e.json": JSON.stringify(signed(APPROVAL)), "fix.patch": PATCH });
  const gate = (...flags) => run(["verify", "e.json", "--key", "veto.pem", ...flags]);
  for (const flags of [[], ["--tenant", "default"], ["--base", BASE, "--merged"]]) {
    expect(await gate(...flags)).toMatchObject({ code: 2, out: "", err: expect.stringContaining("--any-subject") });
  }
  expect((await gate("--patch", "fix.patch")).code).toBe(0);
});

test("any of several keys will do, and a stranger's will not", async () => {
  expect((await verify(signed(APPROVAL), "--key", "other.pem", "--key", "veto.pem")).code).toBe(0);
  expect(await verify(signed(APPROVAL), "--key", "other.pem")).toMatchObject({ code: 2, out: "" });
  expect((await verify(signed(APPROVAL))).code).toBe(2);
});

test("a rejection that was edited into an approval is refused", async () => {
  const forged = { ...signed("{pass: false}"), payload: signed(APPROVAL).payload };
  expect(await verify(forged, "--key", "veto.pem")).toMatchObject({
    code: 2,
    err: expect.stringContaining("was changed"),
  });
});

test("an envelope and a key saved on Windows verify", async () => {
  const saved = (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`;
  const files = { "e.json": saved(JSON.stringify(signed(APPROVAL), null, 2)), "k.pem": saved(signer.publicPem) };
  expect(await fixture(files).json(["verify", "e.json", "--key", "k.pem", "--any-subject"])).toMatchObject({
    outcome: "approved",
  });
});

test("each demand must match what was signed", async () => {
  const { cwd, run } = fixture(KEYS);
  const manifest = manifestOf({ task: { review: APPROVAL } });
  const repo = join(cwd, "app");
  const envelope = signer.sign({
    ...manifest,
    kind: "commit",
    task: { kind: "commit", repo, head: "topic" },
    subject: { repo, head: HEAD, base: BASE },
  });
  const demanding = (...flags) =>
    run(["verify", "-", "--key", "veto.pem", "--head", HEAD, ...flags], { stdin: JSON.stringify(envelope) });
  const met = ["--head", HEAD.toUpperCase(), "--base", BASE, "--repo", "./app/", "--tenant", "default"];
  expect((await demanding(...met, "--policy-digest", manifest.policy_digest)).code).toBe(0);
  const unmet = [
    ["--head", BASE],
    ["--head", "aaaaaaa"],
    ["--base", HEAD],
    ["--repo", "other"],
    ["--tenant", "web"],
    ["--patch", "veto.pem"],
    ["--policy-digest", "0"],
  ];
  for (const [flag, value] of unmet) {
    for (const typed of [value, ""]) {
      expect(await demanding(flag, typed)).toMatchObject({ code: 2, out: "", err: expect.stringContaining(flag) });
    }
  }
});

test("a gate can demand the merge, and the very tree", async () => {
  const manifest = manifestOf({ task: { review: APPROVAL } });
  const exitOf = async (subject, ...flags) =>
    (await verify(signer.sign({ ...manifest, subject }), "--key", "veto.pem", ...flags)).code;
  expect(await exitOf({ tree: HEAD, merged: true }, "--merged", "--tree", HEAD)).toBe(0);
  expect(await exitOf({ tree: HEAD }, "--merged")).toBe(2);
  expect(await exitOf({ tree: HEAD, merged: true }, "--tree", BASE)).toBe(2);
});

test("a patch's manifest matches its diff, and no commit", async () => {
  expect((await verify(signed(APPROVAL), "--key", "veto.pem", "--patch", "fix.patch")).code).toBe(0);
  expect((await verify(signed(APPROVAL), "--key", "veto.pem", "--head", HEAD)).err).toContain("the manifest has none");
});

test("a manifest in the envelope's place, or an envelope after the keys, is told what to do", async () => {
  expect(await verify(manifestOf({}), "--key", "veto.pem")).toMatchObject({
    code: 2,
    err: expect.stringContaining("--attestation"),
  });
  expect(await fixture(KEYS).run(["verify", "--key", "veto.pem", "e.json"])).toMatchObject({
    code: 2,
    err: expect.stringContaining("The envelope comes first"),
  });
});
