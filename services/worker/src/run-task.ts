import {
  CHECKS,
  decide,
  messageOf,
  type Objection,
  REASONS,
  type Report,
  repoOf,
  STAGES,
  unreviewedReport,
} from "@veto/core";
import {
  Cancellation,
  type Delivery,
  type Entry,
  hintsOf,
  idleRun,
  type LiveReview,
  persist,
  runQueueOf,
  type Unfinished,
} from "@veto/fleet";
import { accessOf } from "./access.ts";
import type { WorkerContext } from "./context.ts";
import { liveHooks, startLive } from "./live.ts";
import { peersOf } from "./shards.ts";

/** A report for the finalizer, or what becomes of the job. Undefined once the task has gone to another queue. */
export type TaskResult = Report | Unfinished | undefined;

/** More than SUSPECT_AFTER by two, so that a task which only shared a worker with a killer has starts to spare. */
const MOST_LOST = 4;

/** One attempt at a task. Its report is for the finalizer, unless the environment deserves another try. */
export async function runTask(context: WorkerContext, delivery: Delivery, entry: Entry): Promise<TaskResult> {
  const { fleet, metrics, queue } = context;
  const { log } = fleet.service;
  if (entry.damage) return unreviewed(context, entry, { code: "internal_error", message: entry.damage });
  const postponementMs = context.slowFetches.postponementMs(repoOf(entry.assignment.task));
  if (postponementMs) return { retryInMs: postponementMs, yields: true };
  if (entry.starts === 1) metrics.wait.observe({ queue }, entry.waitedMs / 1000);
  if (entry.lost >= MOST_LOST) {
    log.error(about(entry), "given up: its workers keep dying");
    return unreviewed(context, entry, {
      code: "attempts_exhausted",
      message: `${entry.lost} workers died while they held this task`,
    });
  }
  if (entry.lastWasLost) metrics.retries.inc({ cause: "lost" });
  // A diff is read in about a millisecond, so it has no progress to show.
  if (queue !== "run") return attempt(context, delivery, entry);

  log.info(about(entry), "started");
  const live = startLive(context, entry);
  const started_at = new Date().toISOString();
  context.running.add(entry.assignment);
  try {
    const result = await attempt(context, delivery, entry, live);
    await live.end({ again: !result || "fault" in result });
    return result;
  } catch (error) {
    if (delivery.signal.reason instanceof Cancellation)
      await keepLog(context, delivery, entry, { log: live.takeTail(), started_at });
    await live.abandon();
    throw error;
  } finally {
    context.running.delete(entry.assignment);
  }
}

/** Where this fails, the cancelled review only ends without its log. */
async function keepLog(
  { fleet, name }: WorkerContext,
  { claim }: Delivery,
  entry: Entry,
  { log, started_at }: { log: string; started_at: string },
): Promise<void> {
  try {
    const { blobs } = fleet.store().tenant(entry.assignment.tenant);
    const artifacts: Report["artifacts"] = log ? { test_log: await blobs.put(Buffer.from(log)) } : {};
    await claim.reportStopped({
      ...unreviewedReport(entry.assignment, { cancelled: "" }, { ...idleRun(entry, name), started_at }),
      artifacts,
    });
  } catch (err) {
    fleet.service.log.warn({ ...about(entry), err }, "the log of a cancelled review was not kept");
  }
}

async function attempt(
  context: WorkerContext,
  delivery: Delivery,
  entry: Entry,
  live?: LiveReview,
): Promise<TaskResult> {
  const { fleet, metrics } = context;
  const { log } = fleet.service;
  const startedAt = performance.now();
  const report = await unlessDiskFilled(context, entry, await review(context, delivery, entry, live));
  const durationMs = performance.now() - startedAt;
  observe(context, report, durationMs);
  const fault = report.checks
    .flatMap((check) => check.objections)
    .find(({ code }) => REASONS[code].owner === "environment");
  const isUndecided = fault && decide(report, CHECKS).outcome === "inconclusive";
  if (isUndecided && fault.code === "no_worker") {
    const labels = report.policy?.workers;
    log.info({ ...about(entry), labels }, "passed on to a worker with the policy's labels");
    await persist(fleet, delivery.signal, () => delivery.claim.pass([entry], runQueueOf(labels)));
    return undefined;
  }
  if (isUndecided && entry.faults + 1 < fleet.settings.attempts) {
    log.warn({ ...about(entry), reason: fault.code, detail: fault.message }, "the environment failed; trying again");
    metrics.retries.inc({ cause: "environment" });
    live?.noteFault(fault.code, fault.message);
    return { fault: `${fault.code}: ${fault.message}` };
  }
  log.info(Object.assign(about(entry), { duration_ms: Math.round(durationMs) }), "checked");
  return report;
}

/** Tests that fail as the disk fills say nothing about the change. */
async function unlessDiskFilled(context: WorkerContext, entry: Entry, report: Report): Promise<Report> {
  if (context.queue !== "run" || report.checks.every(({ objections }) => objections.length === 0)) return report;
  const { disk } = await context.fleet.service.monitor.problems(["disk"], 0);
  return disk
    ? unreviewed(context, entry, { code: "internal_error", message: `the worker's disk filled: ${disk}` })
    : report;
}

async function review(context: WorkerContext, delivery: Delivery, entry: Entry, live?: LiveReview): Promise<Report> {
  const { claim, signal } = delivery;
  const { fleet } = context;
  const { assignment } = entry;
  const trace = fleet.service.tracer?.attempt(assignment, entry.starts);
  let report: Report | undefined;
  try {
    const access = await accessOf(context, assignment, signal);
    if ("refusal" in access) return unreviewed(context, entry, { code: "repo_unreachable", message: access.refusal });
    const checker = await context.checker();
    const hooks = live && liveHooks(live);
    let resolved = entry.resolvedCommits();
    report = await checker.review(assignment, {
      attempt: entry.starts,
      resolved,
      whileFetching: (repo, fetch) => context.slowFetches.watch(repo, fetch, delivery),
      onResolved(commits) {
        resolved = commits;
        return persist(fleet, signal, () => claim.saveResolved(entry, commits));
      },
      ...access,
      ...hooks,
      ...(trace && { onStage: trace.following(hooks?.onStage) }),
      ...(live && {
        peers: peersOf(context, assignment.tenant, signal),
        hints: hintsOf(fleet.redis, assignment.tenant),
        onAudit: context.audits.listenerFor(assignment),
      }),
    });
    context.audits.consider(assignment, resolved, report);
    return report;
  } catch (error) {
    // Whichever noticed first, a task that is no longer ours has no report.
    signal.throwIfAborted();
    if ((await claim.standing()) !== "held") throw error;
    fleet.service.log.error({ ...about(entry), err: error }, "a review failed");
    return unreviewed(context, entry, { code: "internal_error", message: messageOf(error) });
  } finally {
    trace?.end(report);
  }
}

function about({ assignment: { id, tenant, task }, starts }: Entry): object {
  return { id, tenant, kind: task.kind, attempt: starts };
}

function unreviewed({ name }: WorkerContext, entry: Entry, objection: Objection): Report {
  return unreviewedReport(entry.assignment, { objection }, idleRun(entry, name));
}

function observe({ metrics, queue }: WorkerContext, { run }: Report, durationMs: number): void {
  metrics.run.observe({ queue }, durationMs / 1000);
  for (const stage of STAGES) {
    const stageMs = run.stage_ms?.[stage];
    if (stageMs !== undefined) metrics.stage.observe({ stage }, stageMs / 1000);
  }
}
