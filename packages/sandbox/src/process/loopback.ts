import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync } from "node:fs";
import { text } from "node:stream/consumers";
import type { Loopback } from "../contract.ts";
import { unavailable } from "../fault.ts";
import { SYSTEM_PATH } from "../system.ts";
import type { Bubblewrap } from "../view/bwrap-arguments.ts";

/** Servers in images listen on port 80 with no privilege, as container runtimes let them. */
const SET_UP = "echo 0 >/proc/sys/net/ipv4/ip_unprivileged_port_start; echo $$; read -r _";

/**
 * A network namespace for several sandboxes. bwrap can make one but not join one, so nsenter enters it first. The
 * worker's descriptors keep it alive, so no process has to, and it ends with the worker.
 */
export async function openLoopback(bwrap: Bubblewrap | undefined, nsenter: string | undefined): Promise<Loopback> {
  if (!bwrap) return { enter: [], close: () => {} };
  if (!nsenter) throw unavailable("services need nsenter on the worker: install util-linux");
  const namespaces = ["--unshare-user", "--unshare-net", "--uid", "0", "--gid", "0", "--cap-add", "CAP_NET_ADMIN"];
  const view = ["--ro-bind", "/", "/", "--bind", "/proc", "/proc"];
  const maker = spawn(bwrap.program, [...namespaces, ...view, "/bin/sh", "-c", SET_UP], { env: { PATH: SYSTEM_PATH } });
  const [closed, complaint] = [once(maker, "close"), text(maker.stderr)];
  const held: number[] = [];
  const close = (): void => held.splice(0).forEach(closeSync);
  try {
    const pid = Number(await Promise.race([once(maker.stdout, "data"), closed.then(() => Number.NaN)]));
    if (Number.isNaN(pid)) throw unavailable(`a network for services could not be made: ${(await complaint).trim()}`);
    for (const kind of ["user", "net"]) held.push(openSync(`/proc/${pid}/ns/${kind}`, "r"));
  } catch (error) {
    close();
    throw error;
  } finally {
    maker.stdin.destroy();
  }
  const [user, net] = held.map((fd) => `/proc/${process.pid}/fd/${fd}`);
  return { enter: [nsenter, `--user=${user}`, `--net=${net}`, "--preserve-credentials", "--"], close };
}
