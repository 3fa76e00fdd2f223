import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import type { Loopback } from "../contract.ts";
import { unavailable } from "../fault.ts";
import { SYSTEM_PATH } from "../system.ts";
import type { Bubblewrap } from "../view/bwrap-arguments.ts";

/** Servers in images listen on port 80 with no privilege, as container runtimes let them. */
const SET_UP = "echo 0 >/proc/sys/net/ipv4/ip_unprivileged_port_start; echo $$; read -r _";

/**
 * A network namespace for several sandboxes. bwrap can make one but not join one, so nsenter enters it first. A shell
 * holds it until its input is closed, and so no longer than the worker lives.
 */
export async function openLoopback(bwrap: Bubblewrap | undefined, nsenter: string | undefined): Promise<Loopback> {
  if (!bwrap) return { enter: [], close: () => {} };
  if (!nsenter) throw unavailable("services and a networked bootstrap need nsenter on the worker: install util-linux");
  const namespaces = ["--unshare-user", "--unshare-net", "--uid", "0", "--gid", "0", "--cap-add", "CAP_NET_ADMIN"];
  const view = ["--ro-bind", "/", "/", "--bind", "/proc", "/proc"];
  const holder = spawn(bwrap.program, [...namespaces, ...view, "/bin/sh", "-c", SET_UP], {
    env: { PATH: SYSTEM_PATH },
  });
  const [closed, complaint] = [once(holder, "close"), text(holder.stderr)];
  const pid = Number(await Promise.race([once(holder.stdout, "data"), closed.then(() => Number.NaN)]));
  if (Number.isNaN(pid)) throw unavailable(`a private network could not be made: ${(await complaint).trim()}`);
  // Root needs no user namespace for this, and could not go on from this one to the other user's.
  const user = bwrap.otherUser === undefined ? ["--user", "--preserve-credentials"] : [];
  return {
    enter: [nsenter, `--target=${pid}`, ...user, "--net", "--"],
    close: () => void holder.stdin.destroy(),
  };
}
