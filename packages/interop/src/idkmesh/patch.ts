import { isUtf8 } from "node:buffer";
import { type Objection, sha256 } from "@veto/core";
import { type Diff, type FileDiff, parseDiff } from "@veto/diff";
import type { CandidateFile } from "./candidate.ts";

/** A result quotes each added line twice, escaped, and must still fit in one string. */
const MAX_PATCH_BYTES = 32 * 1024 * 1024;

export interface Patch {
  size: number;
  digest: string;
  /** These two are there, or else `refusal` is. */
  bytes?: Buffer;
  diff?: Diff;
  refusal?: Objection;
}

/** Reads the patch with Veto's parser, narrowed to the forms that IDKMesh accepts. */
export async function readPatch(file: CandidateFile): Promise<Patch> {
  if (file.size > MAX_PATCH_BYTES) {
    const message = `the patch is over ${MAX_PATCH_BYTES >> 20} MB, and was not read`;
    return { size: file.size, digest: await file.digest(), refusal: { code: "patch_too_large", message } };
  }
  const bytes = await file.read();
  return { size: bytes.length, digest: sha256(bytes), ...parse(bytes) };
}

function parse(bytes: Buffer): Pick<Patch, "bytes" | "diff" | "refusal"> {
  if (!isUtf8(bytes)) return { refusal: { code: "patch_malformed", message: "the patch is not UTF-8" } };
  const diff = parseDiff(bytes);
  if ("error" in diff)
    return { refusal: { code: diff.error.code, message: `line ${diff.error.line}: ${diff.error.message}` } };
  const excess = diff.bare
    ? diff.files.map(excessOf).find(Boolean)
    : "a BOM, mail, prose or blank lines around the diff";
  return excess
    ? { refusal: { code: "patch_unsupported", message: `IDKMesh does not accept ${excess}` } }
    : { bytes, diff };
}

function excessOf({ path, oldPath, format, quoted, binary, hunks }: FileDiff): string | undefined {
  if (format !== "git") return `a file with no diff --git line: ${path}`;
  if (quoted || /\s/.test(`${oldPath ?? ""}${path}`)) return `a quoted or spaced path: ${path}`;
  return binary || hunks === 0 ? `a change that is binary or has no hunk: ${path}` : undefined;
}
