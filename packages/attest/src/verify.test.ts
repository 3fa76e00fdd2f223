import { execFileSync } from "node:child_process";
import { createPrivateKey, generateKeyPairSync, sign } from "node:crypto";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { decide, digestOf, sha256, toManifest, unreviewedReport } from "@veto/core";
import { PATCH, patchReport } from "@veto/core/testing";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { scratchFolder, writeFiles } from "../../../test/support/scratch.ts";
import { createSigner, generateKeyPem } from "./index.ts";
import { signedBytes } from "./statement.ts";
import { VerificationError, verifyEnvelope } from "./verify.ts";

const pem = generateKeyPem();
const signer = createSigner(pem);
const other = createSigner(generateKeyPem());
const manifestOf = (report) => toManifest(report, decide(report, []));
const manifest = manifestOf(patchReport("é"));
const envelope = signer.sign(manifest);
const statementIn = ({ payload }) => JSON.parse(Buffer.from(payload, "base64").toString());

test("an envelope verifies with its key among others, also in one file saved on Windows", () => {
  expect(verifyEnvelope(envelope, [other.publicPem, signer.publicPem])).toEqual(manifest);
  const saved = `\uFEFF${other.publicPem}\n${signer.publicPem}`.replaceAll("\n", "\r\n  ");
  expect(verifyEnvelope(envelope, [saved])).toEqual(manifest);
  expect(() => verifyEnvelope(envelope, [other.publicPem])).toThrow(`the envelope names ${signer.keyid}`);
  expect(() => verifyEnvelope({ ...envelope, signatures: [] }, [signer.publicPem])).toThrow(VerificationError);
});

test("a key that is no Ed25519 key is named as such", () => {
  const { publicKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  expect(() => verifyEnvelope(envelope, [publicKey.export({ type: "spki", format: "pem" })])).toThrow("not Ed25519");
  expect(() => verifyEnvelope(envelope, ["text"])).toThrow("PEM");
});

test("a change to any one byte is refused", () => {
  const text = JSON.stringify(envelope);
  const accepted = [...text].flatMap((character, at) => {
    const changed = text.slice(0, at) + String.fromCharCode(character.charCodeAt(0) ^ 1) + text.slice(at + 1);
    try {
      return [verifyEnvelope(JSON.parse(changed), [signer.publicPem]) && at];
    } catch (error) {
      if (error instanceof SyntaxError || error instanceof VerificationError) return [];
      throw error;
    }
  });
  expect(accepted).toEqual([]);
});

test.each([
  ["no padding", (sig) => sig.slice(0, -2)],
  ["a line break", (sig) => `${sig.slice(0, 40)}\n${sig.slice(40)}`],
  ["spare bits set", (sig) => `${sig.slice(0, -3)}${String.fromCharCode(sig.charCodeAt(85) + 1)}==`],
])("base64 with %s is refused, though it decodes to the same bytes", (_, respell) => {
  const [{ keyid, sig }] = envelope.signatures;
  expect(Buffer.from(respell(sig), "base64")).toEqual(Buffer.from(sig, "base64"));
  const respelled = { ...envelope, signatures: [{ keyid, sig: respell(sig) }] };
  expect(() => verifyEnvelope(respelled, [signer.publicPem])).toThrow("not canonical base64");
});

test.each([
  ["subject", { subject: [{ name: "patch", digest: { sha256: "0".repeat(64) } }] }],
  ["predicate's type", { predicateType: "urn:veto:finding:v1" }],
  ["Statement v1", { _type: "https://in-toto.io/Statement/v0.1" }],
  ["manifest", { predicate: { ...manifest, outcome: "fine" } }],
  ["not JSON", undefined],
])("a well-signed statement is still refused: %s", (message, fields) => {
  const payload = Buffer.from(fields ? JSON.stringify({ ...statementIn(envelope), ...fields }) : "text");
  const sig = sign(null, signedBytes(payload), createPrivateKey(pem)).toString("base64");
  const signed = { ...envelope, payload: payload.toString("base64"), signatures: [{ keyid: signer.keyid, sig }] };
  expect(() => verifyEnvelope(signed, [signer.publicPem])).toThrow(message);
});

const head = "a".repeat(40);
const blob = { blob: sha256("blob") };
const commit = { kind: "commit", repo: "/srv/calc", head: "main" };
const finding = { ...commit, kind: "finding", finding: { title: "t", confidence: "low" } };
const bundle = {
  kind: "bundle",
  bundle: { work_unit: blob, result_manifest: blob, evaluator_plan: blob, candidate_root: blob },
};
const by = (name, digest) => ({ name, digest: { sha256: digest.slice(7) } });

test.each([
  [commit, { head }, { name: "/srv/calc", digest: { gitCommit: head } }],
  [finding, { head }, { name: "/srv/calc", digest: { gitCommit: head } }],
  [commit, {}, by("task", digestOf(commit))],
  [{ kind: "patch", patch: PATCH }, {}, by("patch", sha256(PATCH))],
  [{ kind: "patch", patch: blob }, {}, by("patch", blob.blob)],
  [bundle, { patch_digest: sha256(PATCH) }, by("patch", sha256(PATCH))],
  [bundle, {}, by("task", digestOf(bundle))],
])("every review has a subject (%#)", (task, subject, resource) => {
  const report = patchReport("a");
  const signed = signer.sign(
    manifestOf({ ...unreviewedReport({ ...report, task }, { cancelled: "x" }, report.run), subject }),
  );
  const predicateType = `urn:veto:${task === finding ? "finding" : "review"}:v1`;
  expect(statementIn(signed)).toMatchObject({
    _type: "https://in-toto.io/Statement/v1",
    subject: [resource],
    predicateType,
  });
  expect(verifyEnvelope(signed, [signer.publicPem]).task).toEqual(task);
});

test("OpenSSL accepts the signature, by the recipe in the docs", () => {
  const cwd = scratchFolder();
  const docs = readFileSync(new URL("../../../docs/how-to/verifying.md", import.meta.url), "utf8");
  const [recipe] = /^\{ printf 'DSSEv1.*\nopenssl .*$/m.exec(docs);
  writeFiles(cwd, {
    "statement.json": Buffer.from(envelope.payload, "base64"),
    signature: Buffer.from(envelope.signatures[0].sig, "base64"),
    "public.pem": signer.publicPem,
  });
  expect(String(execFileSync("sh", ["-ec", recipe], { cwd }))).toContain("Verified Successfully");
});

test("the verifier loads no code that reaches a folder or a server", async () => {
  const entryPoints = [fileURLToPath(new URL("index.ts", import.meta.url))];
  const { metafile } = await build({ entryPoints, bundle: true, platform: "node", write: false, metafile: true });
  const loaded = Object.entries(metafile.inputs).flatMap(([path, { imports }]) => [
    path,
    ...imports.map((it) => it.path),
  ]);
  expect(loaded.filter((path) => /aws-sdk|node:(fs|http|net)/.test(path))).toEqual([]);
});
