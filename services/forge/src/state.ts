import { z } from "zod";
import { queueSchema } from "./queue/queue.ts";
import { type Run, runSchema } from "./run.ts";

const pullSchema = z.object({
  number: z.int(),
  state: z.enum(["open", "closed", "merged"]),
  draft: z.boolean(),
  title: z.string(),
  author: z.string(),
  head: z.string(),
  branch: z.string(),
  source: z.object({ repository: z.string().optional(), branch: z.string(), isFork: z.boolean() }),
  updatedAt: z.string(),
  landedAs: z.string().optional(),
});

const trackedSchema = z.object({
  /** As it was last read. */
  pull: pullSchema,
  /** Comments up to this id have been acted on. */
  seen: z.int(),
  /** Comments after this id were written after the head and the branch on record were read. */
  headSeenAfter: z.int(),
  reply: z.string().optional(),
  /** The review that its status and its comment show. */
  run: runSchema.optional(),
  /** What became of the last command, or of its place in the queue. */
  note: z.string().optional(),
  commentId: z.int().optional(),
  /** The digest of the comment's text, as far as is known. */
  written: z.string().optional(),
  /** The text that is or is about to be in the comment, the items that it shows, and since when by the forge's clock. */
  shown: z
    .object({ digest: z.string(), review: z.string(), items: z.array(z.string()), sinceMs: z.number().optional() })
    .optional(),
  status: z.string().optional(),
  annotated: z.string().optional(),
});
export type Tracked = z.infer<typeof trackedSchema>;

const groupSchema = z.object({ number: z.int(), run: runSchema, status: z.string().optional() });
export type Group = z.infer<typeof groupSchema>;

/** All that the service remembers of one repository. */
export interface State {
  pulls: Map<number, Tracked>;
  /** By branch. */
  queues: Map<string, z.infer<typeof queueSchema>>;
  /** GitHub's merge groups, by commit. */
  groups: Map<string, Group>;
}

export function stateFrom(fields: Map<string, string>): State {
  const all = <Schema extends z.ZodType>(prefix: string, schema: Schema): [string, z.output<Schema>][] =>
    [...fields]
      .filter(([name]) => name.startsWith(prefix))
      .map(([name, json]) => [name.slice(prefix.length), schema.parse(JSON.parse(json))]);
  return {
    pulls: new Map(all("pull:", trackedSchema).map(([number, tracked]) => [Number(number), tracked])),
    queues: new Map(all("queue:", queueSchema)),
    groups: new Map(all("group:", groupSchema)),
  };
}

export function fieldsOf({ pulls, queues, groups }: State): Map<string, string> {
  const all = (prefix: string, values: Map<unknown, object>): [string, string][] =>
    [...values].map(([key, value]) => [`${prefix}${key}`, JSON.stringify(value)]);
  return new Map([...all("pull:", pulls), ...all("queue:", queues), ...all("group:", groups)]);
}

export interface WantedRun {
  run: Run;
  number: number;
  /** It stands between a pull request and its landing. */
  isQueued: boolean;
}

/** Every review that is wanted now. One that drops out of this list is cancelled. */
export function runsOf({ pulls, queues, groups }: State): WantedRun[] {
  const entries = [...queues.values()].flatMap((queue) => queue.entries);
  const queued = new Set(entries.map(({ number }) => number));
  return [
    ...[...pulls].flatMap(([number, { run }]) => (run ? [{ run, number, isQueued: queued.has(number) }] : [])),
    ...entries.flatMap(({ build, number }) => (build ? [{ run: build, number, isQueued: true }] : [])),
    ...[...groups.values()].map(({ run, number }) => ({ run, number, isQueued: true })),
  ];
}
