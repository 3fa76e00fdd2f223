import { KINDS } from "@veto/core";
import { counter } from "@veto/fleet";
import type { Registry } from "prom-client";

export type ProducerMetrics = ReturnType<typeof createMetrics>;

export function createMetrics(registry: Registry) {
  const [kinds, labels] = [KINDS.map((kind) => ({ kind })), ["route", "method", "status"]];
  return {
    submissions: counter(registry, "veto_submissions_total", "Tasks accepted.", kinds),
    requests: counter(registry, "veto_http_requests_total", "Requests answered, by their route's pattern.", [], labels),
  };
}
