import { createHash } from "node:crypto";
import { type Attributes, ROOT_CONTEXT, type Span, SpanStatusCode, TraceFlags, trace } from "@opentelemetry/api";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { resourceFromAttributes } from "@opentelemetry/resources";
import {
  BasicTracerProvider,
  BatchSpanProcessor,
  RandomIdGenerator,
  TraceIdRatioBasedSampler,
} from "@opentelemetry/sdk-trace-base";
import { type Assignment, REASONS } from "@veto/core";
import { VERSION } from "@veto/installation";
import type { Tracer } from "./tracer.ts";

type Review = Pick<Assignment, "id" | "tenant" | "accepted_at">;

/** Short, since a service that stops waits this long for a collector that is down. */
const EXPORT_TIMEOUT_MS = 3000;
/** One request may bring thousands of tasks. */
const SPANS_HELD = 16_384;

/** Every service works out the same ids for a review's trace and its root, so no context travels through the queues. */
function rootOf({ tenant, id, accepted_at }: Review): { traceId: string; spanId: string } {
  const hex = createHash("sha256")
    .update(JSON.stringify([tenant, id, accepted_at]))
    .digest("hex");
  return { traceId: hex.slice(0, 32), spanId: hex.slice(32, 48) };
}

export function createOtlpTracer({ name, url, share }: { name: string; url: string; share: number }): Tracer {
  const random = new RandomIdGenerator();
  let chosen: ReturnType<typeof rootOf> | undefined;
  const exporter = new OTLPTraceExporter({ url, timeoutMillis: EXPORT_TIMEOUT_MS });
  const provider = new BasicTracerProvider({
    resource: resourceFromAttributes({ "service.name": name, "service.version": VERSION }),
    // It decides by the trace's id alone, so all services keep the same reviews.
    sampler: new TraceIdRatioBasedSampler(share),
    idGenerator: {
      generateTraceId: () => chosen?.traceId ?? random.generateTraceId(),
      generateSpanId: () => chosen?.spanId ?? random.generateSpanId(),
    },
    spanProcessors: [new BatchSpanProcessor(exporter, { maxQueueSize: SPANS_HELD })],
  });
  const tracer = provider.getTracer("veto");
  const about = ({ id, tenant }: Review): Attributes => ({ "veto.review.id": id, "veto.tenant": tenant });
  const startUnderRoot = (review: Review, name: string, startTime: Date, more?: Attributes): Span => {
    const root = trace.setSpanContext(ROOT_CONTEXT, {
      ...rootOf(review),
      traceFlags: TraceFlags.SAMPLED,
      isRemote: true,
    });
    return tracer.startSpan(name, { startTime, attributes: { ...about(review), ...more } }, root);
  };
  /** A rejection is the fleet doing its job, so only a fault of the environment is an error. */
  const markFault = (span: Span, codes: string[]): void => {
    const fault = codes.find((code) => Reflect.get(REASONS, code)?.owner === "environment");
    if (fault) span.setStatus({ code: SpanStatusCode.ERROR, message: fault });
  };

  return {
    accepted: (assignment) => startUnderRoot(assignment, "submit", new Date(assignment.accepted_at)).end(new Date()),

    attempt(assignment, number) {
      const span = startUnderRoot(assignment, "attempt", new Date(), { "veto.attempt": number });
      let stage: Span | undefined;
      return {
        following: (next) => (name) => {
          stage?.end(new Date());
          stage = tracer.startSpan(name, { startTime: new Date() }, trace.setSpan(ROOT_CONTEXT, span));
          next?.(name);
        },
        end(report) {
          stage?.end(new Date());
          span.setAttributes(report ? { "veto.worker": report.run.worker } : { "veto.stopped": true });
          markFault(span, report?.checks.flatMap(({ objections }) => objections.map(({ code }) => code)) ?? []);
          span.end(new Date());
        },
      };
    },

    signed({ id, tenant, kind, outcome, reasons, run: { accepted_at } }, sinceMs) {
      const review = { id, tenant, accepted_at };
      startUnderRoot(review, "sign", new Date(sinceMs)).end(new Date());
      const codes = reasons.map(({ code }) => code);
      const attributes = { ...about(review), "veto.kind": kind, "veto.outcome": outcome, "veto.reasons": codes };
      chosen = rootOf(review);
      const root = tracer.startSpan("review", { startTime: new Date(accepted_at), attributes }, ROOT_CONTEXT);
      chosen = undefined;
      markFault(root, codes);
      root.end(new Date());
    },

    stop: () => provider.shutdown(),
  };
}
