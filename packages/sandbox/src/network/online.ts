import type { Execution, Loopback } from "../contract.ts";
import type { Machine } from "../process/execute.ts";
import { openLoopback } from "../process/loopback.ts";
import { refusalText } from "./router.ts";

const REFUSALS_IN_LOG = 10;

/** Runs a command on a loopback of its own, behind a gateway. Its result says which hosts it asked for. */
export async function runOnline(machine: Machine, run: (loopback: Loopback) => Promise<Execution>): Promise<Execution> {
  // Most commands have no network, and need not wait for the proxy's code to load.
  const { openGateway } = await import("./gateway.ts");
  const loopback = await openLoopback(machine.bwrap, machine.nsenter);
  try {
    const gateway = await openGateway(loopback, machine.host.gateway);
    const execution = await run(loopback).finally(gateway.close);
    const hosts = gateway.hosts();
    const notes = hosts.refused.slice(0, REFUSALS_IN_LOG).map((host) => Buffer.from(`\n[veto] ${refusalText(host)}\n`));
    return { ...execution, hosts, log: Buffer.concat([execution.log, ...notes]) };
  } finally {
    loopback.close();
  }
}
