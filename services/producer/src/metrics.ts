import { KINDS } from "@veto/core";
import { Counter, type Registry } from "prom-client";

export interface ProducerMetrics {
  submissions: Counter<"kind">;
  requests: Counter<"route" | "method" | "status">;
}

export function createMetrics(registry: Registry): ProducerMetrics {
  const registers = [registry];
  const submissions = new Counter({
    name: "veto_submissions_total",
    help: "Tasks accepted.",
    labelNames: ["kind"],
    registers,
  });
  for (const kind of KINDS) submissions.inc({ kind }, 0);
  const requests = new Counter({
    name: "veto_http_requests_total",
    help: "Requests answered, by the pattern of their route.",
    labelNames: ["route", "method", "status"],
    registers,
  });
  return { submissions, requests };
}
