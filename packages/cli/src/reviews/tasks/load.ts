import { dirname, resolve } from "node:path";
import { type Blobs, contentDigest, InputError, LIMITS, parseTask, sha256, type Task } from "@veto/core";
import type { Io } from "../../io.ts";
import { writtenTasks } from "./documents.ts";
import { assertExists, readText } from "./files.ts";
import { type Fields, fieldsOf, impliedTask, isFields, overlay, type TaskFlags } from "./flags.ts";
import { withPathsRead } from "./paths.ts";

export interface LoadedTasks {
  tasks: Task[];
  /** What the tasks' files held. None of it is stored until every task has proved valid. */
  blobs: Uint8Array[];
}

/** Reads and checks every task of a command line. With no files, the flags fill in `given`. Throws InputError for the first that is invalid. */
export async function loadTasks(files: string[], flags: TaskFlags, io: Io, given?: Fields): Promise<LoadedTasks> {
  if ([...files, flags.patch, flags.policy, flags.review].filter((file) => file === "-").length > 1) {
    throw new InputError("standard input (-) can be read only once");
  }
  const held = new Map<string, Uint8Array>();
  const blobs: Pick<Blobs, "put"> = {
    async put(bytes) {
      const digest = sha256(bytes);
      held.set(digest, bytes);
      return digest;
    },
  };
  const implied = files.length === 0 ? (given ?? impliedTask(flags, io.cwd)) : undefined;
  const flagged = await fieldsOf(flags, io, blobs);
  const tasks = implied ? [parseTask(overlay(implied, flagged))] : [];
  for (const file of files) {
    assertExists(file, io, "An argument names a task file; for a branch or a commit, give --head");
    if (/\.(patch|diff)$/i.test(file)) throw new InputError(`${file}: not a task file; for a diff, give --patch`);
    const folder = file === "-" ? io.cwd : dirname(resolve(io.cwd, file));
    for (const { value, where } of writtenTasks(await readText(file, io, LIMITS.blobBytes), file)) {
      const task = isFields(value) ? overlay(await withPathsRead(value, { where, folder, io, blobs }), flagged) : value;
      tasks.push(parseTask(task, where));
    }
  }
  assertIdsAgree(tasks);
  return { tasks, blobs: [...held.values()] };
}

function assertIdsAgree(tasks: Task[]): void {
  const byId = new Map<string, Task>();
  for (const task of tasks) {
    if (task.id === undefined) continue;
    const earlier = byId.get(task.id);
    if (earlier && contentDigest(earlier) !== contentDigest(task)) {
      throw new InputError(`conflict: two tasks with different content have the id ${task.id}`);
    }
    byId.set(task.id, task);
  }
}
