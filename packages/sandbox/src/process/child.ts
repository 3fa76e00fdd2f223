import { type ChildProcess, type IOType, spawn } from "node:child_process";
import { closeSync, openSync, writeFileSync } from "node:fs";
import { Socket } from "node:net";
import { join } from "node:path";
import { setImmediate, setTimeout } from "node:timers/promises";
import { orUndefined, textOf } from "../if-present.ts";
import { DESCRIPTORS } from "../view/bwrap-arguments.ts";
import { withoutInherited } from "./inherited.ts";
import { closePipe, type Pipe, takePipe } from "./pipes.ts";

/** Only a process that escaped an unsandboxed command can hold a pipe open after the end. */
const DRAIN_MS = 250;

export interface Invocation {
  /** bwrap and its arguments, if there is a sandbox. */
  wrapper: string[] | undefined;
  /** For the wrapper: the seccomp filter, and a descriptor of a user namespace. */
  seccomp: Buffer | undefined;
  userns: number | undefined;
  launcher: string[];
  env: Record<string, string>;
  cwd: string;
  /** For files of the worker's own. */
  folder: string;
}

type OnOutput = (chunk: Buffer, stream: "stdout" | "stderr") => void;

/** A launcher, from before its command starts until its last process is gone. */
export interface Child {
  /** The launcher's pid on the host, once it waits for `start`. Nothing if it died first. */
  ready: Promise<number | undefined>;
  start(): void;
  kill(): void;
  /** The command's exit code, or how the launcher died without giving one. */
  ended: Promise<number | string>;
}

export async function launch(invocation: Invocation, onOutput: OnOutput): Promise<Child> {
  const { wrapper, seccomp, userns, launcher, env, cwd, folder } = invocation;
  // A file, since bwrap would die of a pipe whose reader was killed, and leave its child waiting for ever.
  const infoFile = join(folder, "info");
  const [program = "", ...args] = wrapper ? [...wrapper, "--info-fd", DESCRIPTORS.info, "--", ...launcher] : launcher;
  const pipes: Pipe[] = [];
  let child: ChildProcess;
  let info: number | undefined;
  let filter: number | undefined;
  try {
    pipes.push(await takePipe(folder));
    pipes.push(await takePipe(folder));
    info = wrapper && openSync(infoFile, "w");
    filter = seccomp && openWith(join(folder, "seccomp"), seccomp);
    const forWrapper = [info, filter, userns].map((descriptor) => descriptor ?? "ignore");
    const writers = pipes.map((pipe) => pipe.writer);
    const stdio = withoutInherited<number | IOType>(["ignore", ...writers, "pipe", ...forWrapper]);
    // Naming a group, even root's own, drops all the others.
    const gid = userns === undefined ? undefined : 0;
    child = spawn(program, args, { env, cwd, detached: true, stdio, gid });
  } catch (error) {
    pipes.forEach(closePipe);
    throw error;
  } finally {
    for (const descriptor of [info, filter]) if (descriptor !== undefined) closeSync(descriptor);
  }
  const streams = pipes.map(({ reader, writer }, index) => {
    closeSync(writer);
    const stream = new Socket({ fd: reader, writable: false });
    return stream.on("data", (chunk: Buffer) => onOutput(chunk, index === 0 ? "stdout" : "stderr"));
  });
  return supervise(child, streams, () => (wrapper ? sandboxPid(infoFile) : child.pid));
}

function openWith(path: string, bytes: Buffer): number {
  writeFileSync(path, bytes);
  return openSync(path, "r");
}

function sandboxPid(infoFile: string): number | undefined {
  const pid = /"child-pid": *(\d+)/.exec(textOf(infoFile))?.[1];
  return pid ? Number(pid) : undefined;
}

function supervise(child: ChildProcess, streams: Socket[], launcherPid: () => number | undefined): Child {
  const channel = child.stdio?.[3] instanceof Socket ? child.stdio[3] : new Socket().destroy();
  const drained = Promise.all([...streams, channel].map(closeOf));
  let pid: number | undefined;
  let said = "";
  let isOver = false;
  channel.on("data", (chunk) => {
    said = `${said}${chunk}`.slice(-16);
  });
  const killGroup = (): void => void orUndefined(() => child.pid && process.kill(-child.pid, "SIGKILL"));

  const ended = new Promise<string>((resolve) => {
    child.on("error", (error) => resolve(error.message));
    child.on("exit", (code, signal) => resolve(signal ? `killed by ${signal}` : `exit ${code}`));
  }).then(async (death) => {
    isOver = true;
    killGroup();
    // The extra turn reads what is waiting in the pipes, should a busy worker come to the timer first.
    await Promise.race([drained, setTimeout(DRAIN_MS, undefined, { ref: false }).then(() => setImmediate())]);
    for (const stream of [...streams, channel]) stream.destroy();
    const exitCode = /\n(\d+)\n$/.exec(said)?.[1];
    return exitCode ? Number(exitCode) : death;
  });

  return {
    ready: new Promise((resolve) => {
      channel.once("data", () => {
        pid = launcherPid();
        resolve(pid);
      });
      void ended.then(() => resolve(undefined));
    }),
    start: () => void channel.write("\n"),
    kill: () => {
      if (isOver) return;
      // bwrap outlives its pid 1 only until the namespace is empty, so its exit means that nothing is left.
      if (pid !== undefined && pid !== child.pid) return void orUndefined(() => pid && process.kill(pid, "SIGKILL"));
      // Still setting up. Whatever has left the group by now ends when it finds the channel closed.
      killGroup();
      channel.end();
    },
    ended,
  };
}

function closeOf(stream: Socket): Promise<void> {
  return new Promise((resolve) => stream.on("error", () => {}).once("close", () => resolve()));
}
