import { existsSync, readFileSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { canonicalJson, sha256 } from "@veto/core";
import { describe, expect, test } from "vitest";
import { judgeBundle, packBundle } from "./bundle.ts";
import { memoryBlobs, patchOf, writeBundle } from "./idkmesh/testing/bundle.ts";
import { verifyFiles } from "./idkmesh/verify-files.ts";

const ZEROS = `sha256:${"0".repeat(64)}`;
const timeless = (text) => ({ ...JSON.parse(text), started_at: 0, finished_at: 0, resources: 0 });
const diagnosticsOf = (result) => JSON.parse(result.checks[1].diagnostics);

/** Judges a bundle on disk and as blobs, and demands that the two agree. */
async function judge(options) {
  const { folder, paths, documents } = writeBundle(options);
  const blobs = memoryBlobs();
  const { check, result } = await judgeBundle(await packBundle(paths, blobs), blobs);
  const output = join(folder, "out/result.json");
  const hardError = await verifyFiles(paths, output).then(
    () => undefined,
    ({ message }) => message,
  );
  if (result) expect(timeless(readFileSync(output))).toEqual(timeless(result));
  else expect([hardError, existsSync(output)]).toEqual([check.message, false]);
  return {
    codes: check.objections.map(({ code }) => code),
    hardError,
    documents,
    result: result && JSON.parse(result),
  };
}

test.each([
  ["0.2", "unified_diff", 6],
  ["0.3", "unified_diff_substring", 7],
  ["0.4", "unified_diff_transition", 8],
])("a sound bundle passes plan %s", async (version, backend, rows) => {
  const { codes, result, documents } = await judge({ version });
  expect([codes, result.status, result.evidence.length]).toEqual([[], "passed", rows]);
  expect(result.verifier).toEqual(documents.plan.verifier);
  expect(result.extensions["org.idkmesh.evaluator_plan.backend"]).toBe(backend);
  expect(result.provenance.environment.tool_versions).toHaveProperty("veto");
});

test("each substring is recorded with its first line, and the evidence digests what the diagnostics show", async () => {
  const edit = ({ plan }) => (plan.backend.required_added_substrings = ["parse(", "é", "absent"]);
  const { result } = await judge({ version: "0.4", edit });
  const { semantic, semantic_substrings, semantic_removed_substrings } = diagnosticsOf(result);
  expect(result.checks[1].diagnostics).toMatch(/^[ -~]*$/);
  expect(semantic).toMatchObject({ required_added_text: ["parse(x) # é", "absent"], missing_added_text: ["absent"] });
  expect(semantic_removed_substrings).toEqual({
    semantic_mode: "removed_line_substring_all",
    required_removed_substrings: ["eval("],
    observed_removed_lines: ["eval(x)"],
    matches: [{ substring: "eval(", matched_line: "eval(x)" }],
    missing_substrings: [],
    parse_error: null,
  });
  expect(result.metrics).toMatchObject({
    required_substring_count: 3,
    matched_substring_count: 2,
    matched_removed_substring_count: 1,
  });
  expect(result.evidence.at(-2).digest).toBe(sha256(canonicalJson(semantic_substrings)));
});

test("every fault is found in one run, in IDKMesh's order", async () => {
  const { codes, result } = await judge({
    version: "0.4",
    patch: patchOf("src/keys/a.pem", `@@ -0,0 +1 @@\n+${"x".repeat(1000)}\n`),
    edit: ({ manifest }) => {
      Object.assign(manifest, { status: "timeout", logs: [] });
      manifest.produced_artifacts[0].digest = ZEROS;
    },
  });
  expect(result.findings.map(({ category }) => category).join(" ")).toBe(
    "policy provenance provenance scope scope correctness policy correctness",
  );
  expect(codes.join(" ")).toBe(
    "patch_too_large digest_mismatch log_missing path_forbidden patch_expectation_unmet candidate_failed",
  );
  expect(result.decision_support.recommendation).toBe("reject_candidate");
});

test.each([
  ["nothing", "", "patch_empty"],
  ["a surplus line", `${patchOf()}+x\n`, "patch_malformed"],
  ["Latin-1", Buffer.from(patchOf(), "latin1"), "patch_malformed"],
  ["a BOM", `\ufeff${patchOf()}`, "patch_unsupported"],
  ["a trailing blank line", `${patchOf()}\n`, "patch_unsupported"],
  ["a space in a path", patchOf("src/a b.py"), "patch_unsupported"],
  ["no diff --git line", patchOf().replace(/.*\n/, ""), "patch_unsupported"],
  ["an empty file", `${patchOf()}diff --git a/e b/e\nnew file mode 100644\n`, "patch_unsupported"],
])("a patch with %s has no paths and no lines", async (_, patch, code) => {
  const { codes, result } = await judge({ version: "0.3", patch });
  expect(codes).toEqual([code, "patch_expectation_unmet"]);
  expect(diagnosticsOf(result)).toMatchObject({
    artifact: { decode_error: expect.any(String) },
    scope: { changed_paths: [] },
    semantic_substrings: { observed_added_lines: [], parse_error: expect.any(String) },
  });
});

test("both names of a rename are in scope, and an empty list allows nothing", async () => {
  const patch = patchOf()
    .replace("a/src/app.py b/src/app.py", "a/z b/src/app.py\nrename from z\nrename to src/app.py")
    .replace("a/src/app.py", "a/z");
  const { result } = await judge({ patch, editUnit: (unit) => (unit.permissions.filesystem_write = []) });
  expect(diagnosticsOf(result).scope.violations).toEqual([
    "path outside permissions.filesystem_write: src/app.py",
    "path outside constraints.allowed_paths: z",
    "path outside permissions.filesystem_write: z",
  ]);
});

test("a forbidden path cannot hide behind one prefix used twice", async () => {
  const patch = patchOf("keys/a.py").replaceAll(/\b[ab]\//g, "src/src/");
  expect((await judge({ patch })).codes).toEqual(["path_forbidden"]);
});

test.each([
  ["absent", { files: { "root/logs": null } }, "log_missing", { error: "log is missing or not a regular file" }],
  ["a folder", { edit: ({ manifest }) => (manifest.logs[0].locator = "logs") }, "log_missing", {}],
  ["a link to itself", { files: { "root/logs/out": { link: "out" } } }, "log_missing", {}],
  [
    "without a digest",
    { edit: ({ manifest }) => delete manifest.logs[0].digest },
    "log_invalid",
    { declared_digest: null },
  ],
  ["edited", { files: { "root/logs/out": "fine\n" } }, "log_invalid", { observed_digest: sha256("fine\n") }],
  [
    "too long",
    { edit: ({ plan }) => (plan.backend.max_log_bytes = 4) },
    "log_invalid",
    { bytes: 5, within_limit: false },
  ],
  [
    "declared twice",
    { edit: ({ manifest }) => manifest.logs.push(manifest.logs[0]) },
    "log_invalid",
    { index: 2, error: "duplicate log locator" },
  ],
])("a log that is %s is a finding", async (_, options, code, observation) => {
  const { codes, result } = await judge(options);
  expect([codes, result.findings.length]).toEqual([[code], 1]);
  expect(diagnosticsOf(result).logs.logs.at(-1)).toMatchObject({ ...observation, matches: false });
});

describe("a hard error gives no result, and blames whoever wrote the document", () => {
  const edited = (edit) => ({ edit });
  test.each([
    ["not JSON", { files: { "unit.json": "{" } }],
    ['"0.2", "0.3" or "0.4"', edited(({ plan }) => (plan.schema_version = "0.5"))],
    ["adapter_version", edited(({ plan }) => (plan.verifier.adapter_version = "0.3.0"))],
    ["network_allowlist", { editUnit: (unit) => (unit.permissions.network = "allowlist") }],
    ["quorum", { editUnit: (unit) => (unit.verification_policy.strategy = "quorum") }],
    ["work_unit_digest", edited(({ unit }) => (unit.objective = "Something else."))],
    ["source_revision", edited(({ plan }) => (plan.binding.source_revision = "r2"))],
    ["required_validator_ids", edited(({ plan }) => plan.required_validator_ids.push("lint"))],
    ["required validators", { editUnit: (unit) => (unit.validators[0].required = false) }],
  ])("the plan or the work unit: %s", async (says, options) => {
    expect(await judge(options)).toMatchObject({ codes: ["policy_invalid"], hardError: expect.stringContaining(says) });
  });

  test("a plan that the worker could have written", async () => {
    const files = { "root/plan.json": "{}", "plan.json": { link: "root/plan.json" } };
    expect(await judge({ files })).toMatchObject({
      codes: ["policy_invalid"],
      hardError: expect.stringContaining("inside"),
    });
  });

  test.each([
    ['unknown field "approved"', edited(({ manifest }) => (manifest.approved = true))],
    ["work_unit_version", edited(({ manifest }) => (manifest.work_unit_version = 2))],
    ["source_revision", edited(({ manifest }) => (manifest.provenance.source_revision = "r2"))],
    ["lacks independent-review", edited(({ manifest }) => manifest.verification_request.expected_validator_ids.pop())],
    ["verifier's id", edited(({ manifest, plan }) => (manifest.worker.id = plan.verifier.id))],
    ["too long", edited(({ manifest }) => (manifest.id = "a".repeat(110)))],
    ["matches 2", edited(({ manifest }) => manifest.produced_artifacts.push(manifest.produced_artifacts[0]))],
    ["regular file", { files: { "root/fix.patch": null } }],
    ["logs/../logs/out", edited(({ manifest }) => (manifest.logs[0].locator = "logs/../logs/out"))],
    ['"/logs/out"', edited(({ manifest }) => (manifest.logs[0].locator = "/logs/out"))],
    ["inside the candidate root", { files: { "root/logs/out": { link: "../../plan.json" } } }],
    ["inside the candidate root", { files: { "root/logs/out": { link: "../../absent" } } }],
  ])("the worker: %s", async (says, options) => {
    expect(await judge(options)).toMatchObject({
      codes: ["evidence_unbound"],
      hardError: expect.stringContaining(says),
    });
  });
});

test("a bundle carries its documents byte for byte, and no file that is not declared", async () => {
  const { paths } = writeBundle({
    files: { "root/secret": "s3cret", "root/logs/real": "done\n", "root/logs/out": { link: "real" } },
  });
  const blobs = memoryBlobs();
  const bundle = await packBundle(paths, blobs);
  expect(blobs.held.get(bundle.work_unit.blob)).toEqual(readFileSync(paths.work_unit));
  expect(blobs.held.get(bundle.candidate_root.blob).includes("s3cret")).toBe(false);
  expect(await judgeBundle(bundle, blobs)).toMatchObject({
    check: { objections: [] },
    patch: Buffer.from(patchOf()),
    patchDigest: sha256(patchOf()),
  });
});

test.each([
  ["in the first format", (text) => text, []],
  ["cut short", (text) => text.slice(0, -1), ["evidence_unbound"]],
  ["with a name twice", (text) => text.replace("logs/out", "fix.patch"), ["evidence_unbound"]],
  ["in an unknown format", (text) => text.replace(".v1", ".v9"), ["evidence_unbound"]],
])("a candidate root packed by hand %s is read only if it is sound", async (_, change, codes) => {
  const blobs = memoryBlobs();
  const bundle = await packBundle(writeBundle().paths, blobs);
  const files = [
    { locator: "logs/out", size: 5 },
    { locator: "fix.patch", size: Buffer.byteLength(patchOf()) },
  ];
  const blob = await blobs.put(
    Buffer.from(change(`${JSON.stringify({ schema: "veto.candidate.v1", files })}\ndone\n${patchOf()}`)),
  );
  const { check } = await judgeBundle({ ...bundle, candidate_root: { blob } }, blobs);
  expect(check.objections.map(({ code }) => code)).toEqual(codes);
});

test("a blob that the store has lost is not the worker's fault", async () => {
  const { check } = await judgeBundle(await packBundle(writeBundle().paths, memoryBlobs()), memoryBlobs());
  expect(check.objections).toMatchObject([{ code: "internal_error" }]);
});

test("a huge patch is refused without being held in memory", async () => {
  const { folder, paths } = writeBundle();
  truncateSync(join(folder, "root/fix.patch"), 129 << 20);
  await expect(packBundle(paths, memoryBlobs())).rejects.toThrow("over 128 MB");
  expect(await verifyFiles(paths, join(folder, "result.json"))).toContain("the patch is over 32 MB, and was not read");
});
