import { choice, validate } from "@veto/core";
import { VERSION } from "@veto/installation";
import { type DestinationStream, type Logger, pino } from "pino";
import { collectDefaultMetrics, Gauge, Registry } from "prom-client";
import { Monitor } from "./monitor.ts";
import type { Tracer } from "./tracer.ts";

/** The logs, metrics and health that every service has. It needs no Redis. */
export interface Service {
  name: string;
  log: Logger;
  registry: Registry;
  monitor: Monitor;
  /** Absent unless tracing is on. */
  tracer?: Tracer | undefined;
  /** Set once a stop has begun, which makes `/readyz` fail. */
  stopping: boolean;
}

/** A background duty, or a server. */
export interface Part {
  stop(): Promise<void>;
}

/** From a diff, which takes milliseconds, to a suite that runs for an hour. */
export const DURATION_BUCKETS_S = [0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300, 600, 1800, 3600];

const levelSchema = choice(["trace", "debug", "info", "warn", "error", "fatal", "silent"]);

export function createService(
  name: string,
  { env, stdout }: { env: NodeJS.ProcessEnv; stdout: DestinationStream },
): Service {
  const level = validate(levelSchema, env.VETO_LOG_LEVEL || "info", "VETO_LOG_LEVEL");
  const log = pino({ name, level, serializers: { err: describeError } }, stdout);
  const monitor = new Monitor(log);
  return { name, log, monitor, registry: createRegistry(name, monitor), stopping: false };
}

/** Only these fields: an error from Redis carries its command's arguments, and those can be a password. */
function describeError(error: unknown): object {
  return error instanceof Error
    ? { type: error.name, message: error.message, stack: error.stack }
    : { message: String(error) };
}

function createRegistry(service: string, monitor: Monitor): Registry {
  const registry = new Registry();
  const registers = [registry];
  collectDefaultMetrics({ register: registry, prefix: "veto_", eventLoopMonitoringPrecision: 100 });
  // These are gauges with the suffix of a counter, which `promtool check metrics` refuses.
  for (const kind of ["handles", "requests", "resources"])
    registry.removeSingleMetric(`veto_nodejs_active_${kind}_total`);
  new Gauge({
    name: "veto_build_info",
    help: "The running release.",
    labelNames: ["service", "version"],
    registers,
  }).set({ service, version: VERSION }, 1);
  new Gauge({
    name: "veto_dependency_up",
    help: "Whether this service can use the dependency.",
    labelNames: ["service", "dependency"],
    registers,
    async collect() {
      const problems = await monitor.problems();
      for (const dependency of monitor.names()) this.set({ service, dependency }, dependency in problems ? 0 : 1);
    },
  });
  return registry;
}

/** Keeps a service's parts running until `interruption`, then stops them, the last first. */
export async function runService(
  service: Service,
  interruption: AbortSignal,
  start: (keep: <Kept extends Part>(part: Kept) => Kept) => Promise<void>,
): Promise<void> {
  const parts: Part[] = [];
  try {
    await start((part) => {
      parts.unshift(part);
      return part;
    });
    if (!interruption.aborted) await new Promise((resolve) => interruption.addEventListener("abort", resolve));
    service.log.info("stopping");
  } finally {
    service.stopping = true;
    for (const part of parts)
      await part.stop().catch((err: unknown) => service.log.error({ err }, "a part did not stop cleanly"));
    service.monitor.stop();
  }
  service.log.info("stopped");
}
