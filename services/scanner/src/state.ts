import { mkdir, readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { CONFIDENCES, digestOf, errnoOf, InputError, messageOf } from "@veto/core";
import { dataFolder } from "@veto/installation";
import writeFileAtomic from "write-file-atomic";
import { z } from "zod";
import { cursorSchema } from "./sources/history.ts";
import { checkpointSchema } from "./sources/log-file.ts";
import { groupSchema } from "./tally/group.ts";
import { regrouped } from "./tally/regroup.ts";

/** Where a scanner stopped, and what it had counted by then. One file, so that the two cannot part. */
const stateSchema = z.object({
  schema: z.literal("veto.scanner-state.v2"),
  files: z.record(z.string(), checkpointSchema),
  manifests: cursorSchema,
  groups: z.array(groupSchema),
  /** The tasks whose outcome has not been counted yet. */
  pending: z.array(z.object({ task: z.string(), confidence: z.enum(CONFIDENCES) })),
});
export type State = z.infer<typeof stateSchema>;

const v1Schema = stateSchema
  .extend({
    schema: z.literal("veto.scanner-state.v1"),
    groups: z.array(groupSchema.extend({ former_ids: z.unknown().optional() })),
  })
  .transform((state): State => ({ ...state, schema: "veto.scanner-state.v2", groups: regrouped(state.groups) }));

/** A fault that has not been seen for this long starts again from nothing. */
const FORGET_AFTER_MS = 30 * 24 * 3_600_000;

/** Each way of scanning has a state of its own. `identity` is whatever decides what is read, and where it is filed. */
export function statePathFor(env: NodeJS.ProcessEnv, identity: object): string {
  return join(dataFolder(env), "scanner", `${digestOf(identity).slice(-24)}.json`);
}

export function emptyState(): State {
  return { schema: "veto.scanner-state.v2", files: {}, manifests: { from_ms: 0, read: [] }, groups: [], pending: [] };
}

export async function loadState(path: string): Promise<State> {
  try {
    const state = stateSchema.or(v1Schema).parse(JSON.parse(await readFile(path, "utf8")));
    const groups = state.groups.filter(({ read_ms }) => read_ms > Date.now() - FORGET_AFTER_MS);
    return { ...state, groups };
  } catch (cause) {
    if (errnoOf(cause) === "ENOENT") return emptyState();
    const why = errnoOf(cause) ? messageOf(cause) : "it is damaged, or from a later release";
    throw new InputError(`cannot resume from ${path}: ${why}. Delete it to read everything again`, { cause });
  }
}

export async function saveState(path: string, state: State): Promise<void> {
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  await writeFileAtomic(path, JSON.stringify(state), { mode: 0o600 });
}
