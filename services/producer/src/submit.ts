import {
  blobsOf,
  type Caller,
  contentDigest,
  InputError,
  parseTask,
  type Receipt,
  type Task,
  type Tenant,
  withLargeFieldsAsBlobs,
} from "@veto/core";
import type { Applicant, Fleet } from "@veto/fleet";
import type { TenantStore } from "@veto/store";
import { monotonicFactory } from "ulid";
import { localPrefixesFor, requireAllowedRepo, requireScopesFor } from "./access/permit.ts";
import type { Producer } from "./context.ts";
import { Refusal } from "./problem.ts";

/** A task is accepted only if these were seen up this recently. */
const NEEDS = ["redis", "redis_space", "store"];
const SEEN_UP_MS = 500;
const LOOKUPS_AT_ONCE = 32;
const BACKLOG_RETRY_S = 5;

const newId = monotonicFactory();

/** Accepts all the tasks of a request, or none. */
export async function submit(producer: Producer, caller: Caller, body: unknown): Promise<Receipt[]> {
  const { fleet } = producer;
  const tenant = await producer.tenants.get(caller.tenant);
  const tasks = await readTasks(body, caller, tenant, fleet);
  await fleet.service.monitor.require(NEEDS, SEEN_UP_MS);
  const store = fleet.store().tenant(tenant.name);
  const accepted_at = new Date().toISOString();
  const trust = caller.scopes.includes("policy") ? {} : { trusted_branches: tenant.trusted_branches };
  const applicants = await inSlices(tasks, async (given): Promise<Applicant & { done: boolean }> => {
    const task = await storeInputs(given, store);
    const assignment = {
      id: task.id ?? newId(),
      tenant: tenant.name,
      submitter: caller.name,
      accepted_at,
      task,
      ...trust,
      minimum_policy: tenant.minimum_policy ?? undefined,
      allowed_repos: localPrefixesFor(task, tenant),
    };
    const digest = contentDigest(task);
    return { assignment, digest, done: await isDone(task.id, digest, store) };
  });
  const states = await admit(producer, tenant, distinct(applicants.filter(({ done }) => !done)));
  return applicants.map(({ assignment: { id } }) => ({ id, state: states.get(id) ?? "done" }));
}

async function readTasks(body: unknown, caller: Caller, tenant: Tenant, fleet: Fleet): Promise<Task[]> {
  const values: unknown[] = Array.isArray(body) ? body : [body];
  if (values.length === 0) throw new InputError("the list holds no task");
  const tasks: Task[] = [];
  for (const [index, value] of values.entries()) {
    const what = Array.isArray(body) ? `task ${index + 1}` : "task";
    const task = parseTask(value, what);
    requireScopesFor(task, caller, what);
    await requireAllowedRepo(task, tenant, fleet, what);
    tasks.push(task);
  }
  return tasks;
}

async function storeInputs(task: Task, { blobs }: TenantStore): Promise<Task> {
  for (const digest of blobsOf(task)) {
    if (!(await blobs.touch(digest)))
      throw new InputError(`there is no blob ${digest}; upload it first, with PUT /v1/blobs/DIGEST`);
  }
  return withLargeFieldsAsBlobs(task, blobs);
}

async function isDone(id: string | undefined, digest: string, store: TenantStore): Promise<boolean> {
  const stored = id === undefined ? undefined : await store.review(id);
  if (stored && contentDigest(stored.manifest.task) !== digest) throw conflict(stored.manifest.id);
  return stored !== undefined;
}

function distinct(applicants: Applicant[]): Applicant[] {
  const byId = new Map(applicants.map((applicant) => [applicant.assignment.id, applicant]));
  const clash = applicants.find(({ assignment, digest }) => byId.get(assignment.id)?.digest !== digest);
  if (clash) throw conflict(clash.assignment.id);
  return [...byId.values()];
}

async function admit(
  { intake, metrics, fleet }: Producer,
  tenant: Tenant,
  applicants: Applicant[],
): Promise<Map<string, Receipt["state"]>> {
  const admission = await intake.admit(tenant, applicants);
  if ("conflictAt" in admission) throw conflict(applicants[admission.conflictAt]?.assignment.id);
  if ("retryAfterS" in admission) {
    throw tooMany(`${tenant.name} may submit ${tenant.rate_per_minute} tasks a minute`, admission.retryAfterS);
  }
  if ("backlogMb" in admission) {
    throw tooMany(
      `${tenant.name} may have ${tenant.max_backlog_mb} MB of tasks in flight, and has ${admission.backlogMb}`,
      BACKLOG_RETRY_S,
    );
  }
  if ("backlog" in admission) {
    const limit = `${tenant.name} may have ${tenant.max_backlog} tasks in flight`;
    if (applicants.length > tenant.max_backlog)
      throw new Refusal(413, `${limit}, so this list can never fit; send shorter ones`);
    throw tooMany(`${limit}, and has ${admission.backlog}`, BACKLOG_RETRY_S);
  }
  const states = new Map<string, Receipt["state"]>();
  for (const [index, { assignment }] of applicants.entries()) {
    const { id, task, submitter } = assignment;
    const state = admission.states[index] ?? "new";
    states.set(id, state === "new" ? "queued" : state);
    if (state !== "new") continue;
    metrics.submissions.inc({ kind: task.kind });
    fleet.service.tracer?.accepted(assignment);
    fleet.service.log.info({ id, tenant: tenant.name, kind: task.kind, submitter }, "accepted");
  }
  return states;
}

function conflict(id: string | undefined): Refusal {
  return new Refusal(409, `the id ${JSON.stringify(id)} already names a review with other content`);
}

function tooMany(detail: string, retryAfterS: number): Refusal {
  return new Refusal(429, detail, { "retry-after": String(retryAfterS) });
}

async function inSlices<Item, Result>(items: Item[], map: (item: Item) => Promise<Result>): Promise<Result[]> {
  const results: Result[] = [];
  for (let at = 0; at < items.length; at += LOOKUPS_AT_ONCE) {
    results.push(...(await Promise.all(items.slice(at, at + LOOKUPS_AT_ONCE).map(map))));
  }
  return results;
}
