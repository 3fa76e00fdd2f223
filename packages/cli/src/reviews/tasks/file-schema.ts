import { taskSchema } from "@veto/core";
import { z } from "zod";

const path = z.string().min(1).describe("A path, from the task file's folder.");
const bundlePaths = z.strictObject({
  work_unit: path,
  result_manifest: path,
  evaluator_plan: path,
  candidate_root: path,
});
export type BundlePaths = z.output<typeof bundlePaths>;

/** The fields that only a task in a file has. */
export const pathsSchema = z.object({ patch_file: path.optional(), bundle: bundlePaths.optional() });

/** A task or a list, as a file holds it. It describes what `loadTasks` takes, for schemas/task.schema.json. */
export function taskFileSchema(): z.ZodType {
  const [commit, patch, bundle, finding] = taskSchema.options;
  const patchFromFile = patch.omit({ patch: true }).extend({ patch_file: path });
  const bundleFromFiles = bundle.extend({ bundle: bundlePaths });
  const task = z.union([commit, patch, patchFromFile, bundle, bundleFromFiles, finding]).meta({ id: "task" });
  return z.union([task, z.array(task).min(1)]);
}
