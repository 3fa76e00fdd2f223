import { LIMITS, type Task } from "@veto/core";

export interface Batch {
  ids: (string | undefined)[];
  body: string;
}

/** Request bodies that hold `tasks` in order, each within the producer's limits. */
export function* batchesOf(tasks: Task[]): Generator<Batch> {
  let ids: Batch["ids"] = [];
  let members: string[] = [];
  let bytes = "[".length;
  for (const task of tasks) {
    const member = JSON.stringify(task);
    const memberBytes = Buffer.byteLength(member) + ",".length;
    if (ids.length === LIMITS.tasksPerRequest || (ids.length > 0 && bytes + memberBytes > LIMITS.requestBytes)) {
      yield { ids, body: `[${members.join(",")}]` };
      [ids, members, bytes] = [[], [], "[".length];
    }
    ids.push(task.id);
    members.push(member);
    bytes += memberBytes;
  }
  if (ids.length > 0) yield { ids, body: `[${members.join(",")}]` };
}
