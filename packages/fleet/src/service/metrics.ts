// Every series starts at 0, so that `rate` sees its first step. The parts of `veto up` share a metric of the same name.
import { Counter, Histogram, type Registry } from "prom-client";
import { DURATION_BUCKETS_S } from "./service.ts";

type Series = Record<string, string>[];

export function counter(
  registry: Registry,
  name: string,
  help: string,
  series: Series = [{}],
  labelNames = Object.keys(series[0] ?? {}),
): Counter {
  const shared = registry.getSingleMetric(name);
  const made = shared instanceof Counter ? shared : new Counter({ name, help, labelNames, registers: [registry] });
  for (const labels of series) made.inc(labels, 0);
  return made;
}

export function seconds(registry: Registry, name: string, help: string, series: Series): Histogram {
  const labelNames = Object.keys(series[0] ?? {});
  const made = new Histogram({ name, help, labelNames, buckets: DURATION_BUCKETS_S, registers: [registry] });
  for (const labels of series) made.zero(labels);
  return made;
}
