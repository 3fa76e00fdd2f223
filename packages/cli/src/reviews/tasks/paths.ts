import { resolve } from "node:path";
import { type Blobs, type BundleTask, InputError, messageOf, validate } from "@veto/core";
import type { Io } from "../../io.ts";
import { type BundlePaths, pathsSchema } from "./file-schema.ts";
import { absoluteRepo, readPatch } from "./files.ts";
import { type Fields, isFields } from "./flags.ts";

interface Place {
  where: string;
  folder: string;
  io: Io;
  blobs: Pick<Blobs, "put">;
}

/** A task from a file as the API takes it: with an absolute repository, and the content of the files that it names. */
export async function withPathsRead(written: Fields, { where, folder, io, blobs }: Place): Promise<Fields> {
  const { patch_file, ...task } = written;
  const hasPaths = isFields(task.bundle) && Object.values(task.bundle).some((part) => typeof part === "string");
  const paths = validate(pathsSchema, { patch_file, bundle: hasPaths ? task.bundle : undefined }, where);
  if (typeof task.repo === "string") task.repo = absoluteRepo(task.repo, folder);
  try {
    if (paths.patch_file) {
      if ("patch" in task) throw new InputError("give patch or patch_file, not both");
      task.patch = await readPatch(resolve(folder, paths.patch_file), io, blobs);
    }
    if (paths.bundle) task.bundle = await pack(paths.bundle, folder, blobs);
  } catch (error) {
    throw new InputError(`${where}: ${messageOf(error)}`, { cause: error });
  }
  return task;
}

async function pack(paths: BundlePaths, folder: string, blobs: Place["blobs"]): Promise<BundleTask["bundle"]> {
  const { packBundle } = await import("@veto/interop");
  return packBundle(
    {
      work_unit: resolve(folder, paths.work_unit),
      result_manifest: resolve(folder, paths.result_manifest),
      evaluator_plan: resolve(folder, paths.evaluator_plan),
      candidate_root: resolve(folder, paths.candidate_root),
    },
    blobs,
  );
}
