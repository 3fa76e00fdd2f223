import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { messageOf } from "@veto/core";
import { findProgram } from "@veto/installation";
import type { SandboxOptions } from "./contract.ts";
import { unavailable } from "./fault.ts";
import { NOTHING, openLayeredSandbox } from "./layered-sandbox.ts";
import type { Machine } from "./process/execute.ts";
import { needsOtherUser, openOtherUser } from "./process/other-user.ts";
import { seccompFilter } from "./process/seccomp.ts";
import { leaseFolder } from "./scratch.ts";
import type { Bubblewrap } from "./view/bwrap-arguments.ts";

const FIXES: [symptom: RegExp, fix: string][] = [
  [
    /uid map|RTM_NEWADDR|RTM_NEWLINK/,
    "AppArmor restricts user namespaces, as on Ubuntu 24.04: give bwrap a profile that allows `userns`",
  ],
  [
    /mount proc/,
    "/proc is masked: give Docker `--security-opt systempaths=unconfined`, or a pod `hostUsers: false` and `procMount: Unmasked`",
  ],
  [
    /namespace|pivot_root|make \/ slave/,
    "Allow user namespaces: see the sysctl user.max_user_namespaces or, in Docker, the seccomp and AppArmor profiles",
  ],
  [/Unknown option/, "Install bubblewrap 0.4 or later"],
];

/** Finds the most that bubblewrap can do here by trying it, since that also depends on the kernel and the disk. */
export async function probe(options: SandboxOptions, machine: Omit<Machine, "bwrap">): Promise<Bubblewrap> {
  const program = findProgram("bwrap", options.env);
  if (!program) {
    throw unavailable(
      "bubblewrap (bwrap) is not installed. It needs Linux: run `npm run setup` in Veto's checkout, or `sudo apt-get install bubblewrap`. For code that you trust, --unsafe-no-sandbox does without.",
    );
  }
  const [unshare, mount] = [findProgram("unshare", options.env), findProgram("mount", options.env)];
  const withMounter = unshare && mount ? [{ overlays: true, mounter: { unshare, mount } }] : [];
  const ways = [{ overlays: true }, ...withMounter, { overlays: false }];
  const otherUser = needsOtherUser() ? await openOtherUser() : undefined;
  const common = { program, otherUser, seccomp: seccompFilter() };
  const candidates = (otherUser === undefined ? [true, false] : [true]).flatMap((disablesUserns) =>
    ways
      .filter(({ overlays }) => !overlays || options.overlays !== false)
      .map((way) => ({ ...common, disablesUserns, ...way })),
  );
  let failure: unknown;
  for (const bwrap of candidates) {
    try {
      await runProbe({ ...machine, bwrap }, options.scratch);
      return bwrap;
    } catch (error) {
      failure = error;
    }
  }
  const cause = messageOf(failure);
  const fix = FIXES.find(([symptom]) => symptom.test(cause))?.[1];
  throw unavailable(fix ? `${cause.replace(/\.$/, "")}. ${fix}.` : cause, failure);
}

async function runProbe(machine: Machine, scratch: string): Promise<void> {
  const layer = leaseFolder(scratch);
  try {
    await mkdir(join(layer.folder, "folder/inner"), { recursive: true });
    const sandbox = await openLayeredSandbox(machine, scratch, { layers: [layer.folder] });
    // An overlay mounts on a disk that has no extended attributes, but then cannot replace a folder.
    const run = "PATH=$PATH:/usr/bin:/bin; rm -r folder && mkdir folder && [ ! -e folder/inner ]";
    const { exitCode, ending, log } = await sandbox.run({ ...NOTHING, run }).finally(() => sandbox.dispose());
    if (exitCode !== 0) throw new Error(`a probe command failed in the sandbox: ${String(log).trim() || ending}`);
  } finally {
    await layer.release();
  }
}
