import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { statSync, truncateSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { findProgram } from "@veto/installation";
import { orUndefined } from "../if-present.ts";
import { followProcesses } from "./follow.ts";
import { type Trace, TraceIncomplete } from "./trace.ts";

const MAX_TRACE_BYTES = 2 ** 31;
const SIZE_CHECK_MS = 2000;
const SET_USER_ID = 0o4000;

const CALLS = [
  ...["%file", "getdents64", "?getdents", "fchdir", "clone", "clone3", "?fork", "?vfork", "ptrace", "io_uring_setup"],
  // strace stops a new thread at every call until it makes a traced one. glibc's threads start with the first, and Go's with the second.
  ...["set_robust_list", "sigaltstack"],
];

const OPTIONS = [
  // As a grandchild, so that bubblewrap is still the worker's child, and dies with it.
  ...["-D", "-f", "--seccomp-bpf", "-q", "-y", "-s", "4096", "-A"],
  ...["-e", `trace=${CALLS.join()}`, "-e", "signal=none", "-e", "verbose=execve,execveat,clone3,openat2"],
  // With any filter, each call is written in one piece.
  ...["-e", "status=!detached"],
];

/** One command's trace while it is written. strace runs outside the sandbox, where the command cannot reach it. */
export interface Tracing {
  /** The words that go directly before bubblewrap. */
  words: string[];
  /** Call it once the command has ended. `root` is where the host sees the tree. Undefined if anything may be missing. */
  read(root: string): Promise<Trace | undefined>;
  close(): Promise<void>;
}

/** Starts a trace in `folder`, which commands must not see. Undefined where this machine cannot watch a command. */
export type Tracer = (folder: string) => Promise<Tracing | undefined>;

export function createTracer(bwrap: string, env: NodeJS.ProcessEnv): Tracer {
  let found: Promise<string | undefined> | undefined;
  return async (folder) => {
    found ??= findStrace(bwrap, env);
    const strace = await found;
    return strace === undefined ? undefined : startTracing(strace, join(folder, `trace-${randomUUID()}`));
  };
}

/** The path of strace, if it can trace bubblewrap here. A container or the kernel's settings may forbid that. */
export async function findStrace(bwrap: string, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  const strace = findProgram("strace", env);
  // Under a tracer it would not gain its rights.
  if (!strace || statSync(bwrap).mode & SET_USER_ID) return undefined;
  const trial = promisify(execFile)(strace, [...OPTIONS, "-o", "/dev/null", bwrap, "--version"], { env: {} });
  return trial.then(
    ({ stderr }) => (stderr === "" ? strace : undefined),
    () => undefined,
  );
}

function startTracing(strace: string, file: string): Tracing {
  writeFileSync(file, "", { mode: 0o600 });
  let isTooLong = false;
  const sizeCheck = setInterval(() => {
    if ((orUndefined(() => statSync(file).size) ?? 0) < MAX_TRACE_BYTES) return;
    isTooLong = true;
    orUndefined(() => truncateSync(file));
  }, SIZE_CHECK_MS).unref();
  return {
    words: [strace, ...OPTIONS, "-o", file],
    async read(root) {
      clearInterval(sizeCheck);
      try {
        return isTooLong ? undefined : await followProcesses(file, root);
      } catch (error) {
        if (error instanceof TraceIncomplete) return undefined;
        throw error;
      }
    },
    async close() {
      clearInterval(sizeCheck);
      await rm(file, { force: true });
    },
  };
}
