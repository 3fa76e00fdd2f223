import type { Writable } from "node:stream";
import type { VetoClient } from "@veto/client";
import { CONFIDENCES } from "@veto/core";
import { type Address, createService, repeat, runService, type Service, serveStatus } from "@veto/fleet";
import { Counter } from "prom-client";
import { type Scan, scanOnce } from "./cycle.ts";
import { LINE_RESULTS } from "./sources/reader.ts";

export interface Schedule {
  /** From the end of one cycle to the start of the next. */
  everyMs: number;
  address: Address;
  /** The producer that readiness depends on, if the scan uses one. */
  client?: VetoClient | undefined;
}

/** Within the monitor's own limit, so that the client stops retrying when the monitor stops waiting. */
const PROBE_MS = 1900;
const TASK_OUTCOMES = ["filed", "reproduced", "not_reproduced", "inconclusive", "cancelled"];

/** Scans again and again until `signal`. A cycle that fails is logged and counted, and the next one tries again. */
export async function serveScanner(
  scan: Scan,
  { everyMs, address, client }: Schedule,
  io: { env: NodeJS.ProcessEnv; stdout: Writable },
  signal: AbortSignal,
): Promise<void> {
  const service = createService("scanner", io);
  const { log, monitor } = service;
  const metrics = createMetrics(service);
  if (client) monitor.watch("producer", async () => void (await client.me({ signal: AbortSignal.timeout(PROBE_MS) })));

  const cycle = async (): Promise<void> => {
    let result = "ok";
    const { findings, filed, left_out, overflowed } = await scanOnce(scan, {
      signal,
      onProblem(err) {
        result = "error";
        log.error({ err }, "a source cannot be read");
      },
      onRead(reading) {
        for (const kind of LINE_RESULTS) metrics.lines.inc({ result: kind }, reading[kind]);
        const { name: source, malformed, malformed_lines } = reading;
        if (malformed > 0) log.warn({ source, malformed, malformed_lines }, "malformed lines were skipped");
      },
      onTask({ task, confidence, outcome }) {
        metrics.findings.inc({ confidence, outcome });
        log.info({ id: task, kind: "finding", confidence, outcome }, outcome === "filed" ? "filed" : "a finding ended");
      },
    });
    for (const { id, filing } of findings) {
      if (filing?.status !== "refused") continue;
      result = "error";
      log.error({ finding: id, reason: filing.reason }, "a finding cannot be filed");
    }
    metrics.cycles.inc({ result });
    log.info({ findings, filed, left_out, overflowed }, "a cycle ended");
  };
  const onError = (err: unknown): void => {
    if (signal.aborted) return;
    metrics.cycles.inc({ result: "error" });
    log.error({ err }, "a cycle failed");
  };

  await runService(service, signal, async (keep) => {
    keep(await serveStatus(service, address));
    keep(repeat(everyMs, cycle, onError));
  });
}

/** Every series starts at 0, so that a rate sees its first increase. */
function createMetrics({ registry }: Service): Record<"findings" | "lines" | "cycles", Counter> {
  const counter = (name: string, help: string, series: Record<string, string>[]): Counter => {
    const made = new Counter({ name, help, labelNames: Object.keys(series[0] ?? {}), registers: [registry] });
    for (const labels of series) made.inc(labels, 0);
    return made;
  };
  const byResult = (results: readonly string[]): Record<string, string>[] => results.map((result) => ({ result }));
  return {
    findings: counter(
      "veto_findings_total",
      "Findings that were filed, and then what each ended as.",
      CONFIDENCES.flatMap((confidence) => TASK_OUTCOMES.map((outcome) => ({ confidence, outcome }))),
    ),
    lines: counter("veto_scan_lines_total", "Log lines, candidates and manifests read.", byResult(LINE_RESULTS)),
    cycles: counter("veto_scan_cycles_total", "Cycles of the scanner.", byResult(["ok", "error"])),
  };
}
