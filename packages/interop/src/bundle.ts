import { type BlobRef, type Blobs, type BundleTask, type Check, Fault, type Objection } from "@veto/core";
import { candidateArtifactOf } from "./idkmesh/binding.ts";
import { parseDocuments, type RawDocuments } from "./idkmesh/documents.ts";
import { summarize } from "./idkmesh/findings.ts";
import { type BundlePaths, openBundle } from "./idkmesh/folder.ts";
import { packCandidate, unpackCandidate } from "./idkmesh/packed.ts";
import { verify } from "./idkmesh/verify.ts";

type Bundle = BundleTask["bundle"];

export interface JudgedBundle {
  check: Check;
  /** If it is within IDKMesh's grammar. */
  patch?: Buffer | undefined;
  patchDigest?: string;
  /** The VerificationResult. After a hard error there is none. */
  result?: Buffer;
}

/** Stores the three documents, the patch and the declared logs. Faults in them are left for `judgeBundle` to find. */
export async function packBundle(paths: BundlePaths, blobs: Pick<Blobs, "put">): Promise<Bundle> {
  const { raw, candidate } = await openBundle(paths);
  const packed = await packCandidate(candidate, locatorsIn(raw));
  const put = async (bytes: Buffer): Promise<BlobRef> => ({ blob: await blobs.put(bytes) });
  return {
    work_unit: await put(raw.work_unit),
    result_manifest: await put(raw.result_manifest),
    evaluator_plan: await put(raw.evaluator_plan),
    candidate_root: await put(packed),
  };
}

function locatorsIn(raw: RawDocuments): string[] {
  try {
    const documents = parseDocuments(raw);
    return [candidateArtifactOf(documents), ...documents.manifest.logs].map(({ locator }) => locator);
  } catch (error) {
    // The verifier will stop at the same hard error, before it looks for any file.
    if (error instanceof Fault) return [];
    throw error;
  }
}

export async function judgeBundle(bundle: Bundle, blobs: Pick<Blobs, "get">): Promise<JudgedBundle> {
  const [work_unit, result_manifest, evaluator_plan, packed] = await Promise.all(
    [bundle.work_unit, bundle.result_manifest, bundle.evaluator_plan, bundle.candidate_root].map(({ blob }) =>
      blobs.get(blob),
    ),
  );
  if (!work_unit || !result_manifest || !evaluator_plan || !packed) {
    return { check: checkOf([{ code: "internal_error", message: "a blob of the bundle is not in the store" }]) };
  }
  try {
    const { patch, findings, result } = await verify(
      { work_unit, result_manifest, evaluator_plan },
      unpackCandidate(packed),
    );
    const check = checkOf(findings.flatMap(({ objections }) => objections));
    return { check, patch: patch.bytes, patchDigest: patch.digest, result };
  } catch (error) {
    if (error instanceof Fault) return { check: checkOf([{ code: error.code, message: error.message }]) };
    throw error;
  }
}

/** One objection for each code, so that a manifest stays small however many paths or logs are at fault. */
function checkOf(all: Objection[]): Check {
  const objections = [...new Set(all.map(({ code }) => code))].map((code) => ({
    code,
    message: summarize(all.filter((objection) => objection.code === code)),
  }));
  return { name: "bundle", message: summarize(all) || "the patch and its logs meet the evaluator plan", objections };
}
