import { isUtf8 } from "node:buffer";
import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { type BlobRef, type Blobs, InputError, isPath, LIMITS } from "@veto/core";
import { readInput } from "../../input.ts";
import type { Io } from "../../io.ts";
import { oneLine } from "../output/lines.ts";

/** Many short patches travel faster in one request than as a blob each. */
const TEXT_PATCH_BYTES = 1 << 20;

/** For an argument that is easily taken for something other than a file. */
export function assertExists(file: string, io: Io, hint: string): void {
  if (file === "-" || existsSync(resolve(io.cwd, file))) return;
  throw new InputError(`cannot read ${oneLine(file)}: there is no such file. ${hint}`);
}

export async function readWhole(file: string, io: Io, maxBytes: number): Promise<Buffer> {
  const bytes = await readInput(file, io, maxBytes);
  if (bytes.length <= maxBytes) return bytes;
  const limit = maxBytes < 1 << 20 ? `${maxBytes >> 10} KB` : `${maxBytes >> 20} MB`;
  throw new InputError(`${file}: larger than ${limit}`);
}

export async function readText(file: string, io: Io, maxBytes: number): Promise<string> {
  const bytes = await readWhole(file, io, maxBytes);
  if (!isUtf8(bytes) || bytes.includes(0)) throw new InputError(`${file}: not UTF-8 text; save it as UTF-8`);
  return new TextDecoder().decode(bytes);
}

export async function readPatch(file: string, io: Io, blobs: Pick<Blobs, "put">): Promise<string | BlobRef> {
  return patchField(await readWhole(file, io, LIMITS.blobBytes), blobs);
}

/** A patch keeps its very bytes, so one that is not UTF-8 cannot travel as text. */
export async function patchField(bytes: Buffer, blobs: Pick<Blobs, "put">): Promise<string | BlobRef> {
  return bytes.length <= TEXT_PATCH_BYTES && isUtf8(bytes) ? bytes.toString() : { blob: await blobs.put(bytes) };
}

/** What is not a usable path is left as it is, for the task's schema to refuse. */
export function absoluteRepo(repo: string, folder: string): string {
  return repo !== "" && !repo.startsWith("-") && isPath(repo) ? resolve(folder, repo) : repo;
}

/** The top of the checkout that `start` lies in. Outside any, `start` itself if it is a bare repository. */
export function enclosingRepo(start: string): string {
  for (let folder = start; folder !== dirname(folder); folder = dirname(folder)) {
    if (existsSync(join(folder, ".git"))) return folder;
  }
  if (existsSync(join(start, "HEAD"))) return start;
  throw new InputError(`${start} is not in a git repository: go to one, or give --repo`);
}
