// Releases only add to what they write. So data that is sound but for unknown fields or values is a newer release's,
// and data that is cut off, lacks a field or has one of the wrong type is damaged.
import {
  type Assignment,
  assignmentSchema,
  messageOf,
  type Report,
  type ReviewSummary,
  reportSchema,
  reviewSummarySchema,
  tolerant,
} from "@veto/core";
import { z } from "zod";

export interface Reading {
  /** For a damaged task, a stand-in with its id, so that it can still end in a manifest. */
  assignment: Assignment;
  report?: Report;
  /** What this release does not know in it. */
  newer?: string;
  damage?: string;
}

function readerOf<Shape extends z.ZodRawShape>(what: string, schema: z.ZodObject<Shape>) {
  const [exact, loose] = [schema.strict(), tolerant(schema)];
  return (json: () => unknown) => {
    try {
      const { data, error } = exact.safeParse(json());
      return error ? { value: loose.parse(json()), newer: z.prettifyError(error).slice(0, 500) } : { value: data };
    } catch (error) {
      return { damage: `${what} cannot be read: ${messageOf(error).replace(/\s+/g, " ")}`.slice(0, 1000) };
    }
  };
}

const taskIn = readerOf("the queued task", assignmentSchema);
const reportIn = readerOf("the worker's report", reportSchema);

export function readTask(tenant: string, position: string, body: string | null): Reading {
  const { value, newer, damage } = taskIn(() => JSON.parse(body ?? ""));
  if (value) return { assignment: value, newer };
  const [accepted_at = "", ...rest] = position.split("|");
  const id = rest.slice(0, -1).join("|");
  return { assignment: { id, tenant, accepted_at, submitter: "", task: { kind: "patch", patch: "" } }, damage };
}

export function readReport(tenant: string, position: string, body: string | null, report: string | null): Reading {
  // The task is the producer's copy: a worker has no say in the reviewer's reply.
  const { value, newer, damage } = reportIn(() => Object.assign(JSON.parse(report ?? ""), JSON.parse(body ?? "")));
  if (value) {
    const { id, submitter, accepted_at, task } = value;
    return { assignment: { id, tenant, submitter, accepted_at, task }, report: value, newer };
  }
  const task = readTask(tenant, position, body);
  return { assignment: task.assignment, damage: task.damage ?? damage };
}

/** A finished review's row in the index, which follows its task's digest. */
export function readRow(text: string): ReviewSummary {
  return reviewSummarySchema.parse(JSON.parse(text.slice(text.indexOf("{"))));
}
