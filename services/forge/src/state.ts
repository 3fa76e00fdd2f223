import { z } from "zod";
import { type Entry, type Queue, queueSchema } from "./queue/queue.ts";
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
  url: z.string().optional(),
  landedAs: z.string().optional(),
});

const reviewSchema = z.object({
  id: z.int(),
  author: z.string(),
  head: z.string(),
  stance: z.enum(["approves", "rejects", "comments"]),
  body: z.string(),
});

/** The items that the comment last offered for sign-off, and since when by the forge's clock. */
const offerSchema = z.object({
  /** It is random, since a change's author could search for other items with the same digest. */
  code: z.string(),
  review: z.string(),
  items: z.array(z.string()),
  sinceMs: z.number().optional(),
});

const trackedSchema = z.object({
  /** As it was last read. */
  pull: pullSchema,
  /** While the forge's list shows it with this digest, there is nothing new to read. */
  stamp: z.string().optional(),
  /** Comments up to this id have been acted on. */
  seen: z.int(),
  /** Comments after this id were written after the head and the branch on record were read. */
  headSeenAfter: z.int(),
  /** The heads that Veto itself turned into this one, to bring it up to date. */
  earlierHeads: z.array(z.string()).optional(),
  reply: z.string().optional(),
  rejection: reviewSchema.optional(),
  /** Its own review. */
  run: runSchema.optional(),
  /** What the next one is to have. */
  next: z.object({ id: z.string().optional(), follows: z.string().optional() }).optional(),
  /** The review that stays on show while those after it end in the same fault. */
  fault: runSchema.optional(),
  /** The last review that had sign-off items. */
  withItems: z.string().optional(),
  /** What became of its place in the queue. */
  note: z.string().optional(),
  /** Why each person's last command was refused. */
  answers: z.array(z.object({ to: z.string(), why: z.string() })).optional(),
  offer: offerSchema.optional(),
  /** The items of the first offer. */
  firstItems: z.array(z.string()).optional(),
  /** Those who have been asked for a review. */
  asked: z.array(z.string()).optional(),
  commentId: z.int().optional(),
  /** Digests of the comment's text: what Veto last wrote, what the forge made of that, and what is on its way. */
  written: z.string().optional(),
  stored: z.string().optional(),
  sending: z.string().optional(),
  /** The digest of the status that Veto last set. */
  status: z.string().optional(),
  /** The digest of what the comment and the status were made from. */
  published: z.string().optional(),
  annotated: z.string().optional(),
});
export type Tracked = z.infer<typeof trackedSchema>;

const groupSchema = z.object({ number: z.int(), run: runSchema, status: z.string().optional() });
export type Group = z.infer<typeof groupSchema>;

/** All that the service remembers of one repository. */
export interface State {
  pulls: Map<number, Tracked>;
  /** By branch. */
  queues: Map<string, Queue>;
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

export function findEntry(
  { queues }: State,
  number: number,
): { branch: string; queue: Queue; entry: Entry } | undefined {
  for (const [branch, queue] of queues) {
    const entry = queue.entries.find((one) => one.number === number);
    if (entry) return { branch, queue, entry };
  }
  return undefined;
}

export interface WantedRun {
  run: Run;
  number: number;
  /** It stands between a pull request and its landing. */
  isQueued: boolean;
  /** It is a build of a merge queue, and not the pull request's own review. */
  isBuild?: boolean;
}

/** Every review that is wanted now. One that drops out of this list is cancelled. */
export function runsOf({ pulls, queues, groups }: State): WantedRun[] {
  const entries = [...queues.values()].flatMap((queue) => queue.entries);
  const queued = new Set(entries.map(({ number }) => number));
  return [
    ...[...pulls].flatMap(([number, { run }]) => (run ? [{ run, number, isQueued: queued.has(number) }] : [])),
    ...entries.flatMap(({ build, number }) => (build ? [{ run: build, number, isQueued: true, isBuild: true }] : [])),
    ...[...groups.values()].map(({ run, number }) => ({ run, number, isQueued: true, isBuild: true })),
  ];
}
