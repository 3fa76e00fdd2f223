import { spawn } from "node:child_process";
import { hostEnvironment, isolatedEnvironment, SAFE_SETTINGS } from "./environment.ts";

export interface GitOptions {
  /** The host's variables. Only PATH is passed on, unless `credentials` is set. */
  env: NodeJS.ProcessEnv;
  cwd?: string | undefined;
  /** Uses the host's git configuration and credentials: for commands that talk to a remote. */
  credentials?: boolean;
  /** Variables for this command alone, such as GIT_INDEX_FILE. */
  variables?: Record<string, string>;
  input?: string | Uint8Array;
  /** Past this much output git is stopped, and OutputTooLarge is thrown. Default: 256 MB. */
  maxBytes?: number;
  /** Default: 30 minutes. */
  timeoutMs?: number;
  /** Stops git and its children. The signal's reason is thrown. */
  signal?: AbortSignal | undefined;
}

export interface GitResult {
  exitCode: number;
  stdout: Buffer;
  /** What git gave as the cause of a failure, on one line and with no credentials. */
  complaint: string;
  /** Its end. It may hold secrets, so it is to be matched and never shown. */
  stderr: string;
}

export class GitError extends Error {
  override name = "GitError";
}

export class OutputTooLarge extends Error {
  override name = "OutputTooLarge";
}

const HAS_GROUPS = process.platform !== "win32";
const STDERR_KEPT = 16_384;
/** Credential helpers and servers write to the same stream, and may echo a secret: only git's and ssh's lines pass. */
const OWN_LINE = /^(?:fatal|error|ssh): |^\S+: Permission denied \([\w,-]+\)\.$|^Host key verification failed\.$/;

/** Runs git with no shell, no terminal, no hooks and none of the host's settings. Any exit code is a result. */
export function runGit(args: readonly string[], options: GitOptions): Promise<GitResult> {
  const { env, cwd, signal, maxBytes = 256 * 2 ** 20, timeoutMs = 1_800_000 } = options;
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const child = spawn("git", [...SAFE_SETTINGS, ...args], {
      cwd,
      env: { ...(options.credentials ? hostEnvironment(env) : isolatedEnvironment(env)), ...options.variables },
      // A session of its own: ssh finds no terminal to prompt on, and one signal reaches every helper.
      detached: HAS_GROUPS,
    });
    const chunks: Buffer[] = [];
    let size = 0;
    let stderr = "";
    const release = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", abort);
    };
    const stop = (reason: unknown): void => {
      release();
      const isRunning = child.exitCode === null && child.signalCode === null;
      if (child.pid !== undefined && isRunning) process.kill(HAS_GROUPS ? -child.pid : child.pid);
      child.stdout.destroy();
      child.stderr.destroy();
      reject(reason);
    };
    const abort = (): void => stop(signal?.reason);
    const timer = setTimeout(() => stop(new GitError(`git gave no answer in ${timeoutMs / 1000} s`)), timeoutMs);
    signal?.addEventListener("abort", abort);
    child.on("error", (error) => stop(new GitError(`git could not be started: ${error.message}`, { cause: error })));
    child.stdout.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size > maxBytes) stop(new OutputTooLarge(`git wrote more than ${Math.floor(maxBytes / 2 ** 20)} MB`));
      else chunks.push(chunk);
    });
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      stderr = (stderr + text).slice(-STDERR_KEPT);
    });
    child.on("close", (exitCode, killedBy) => {
      release();
      if (exitCode === null) reject(new GitError(`git was killed by ${killedBy}`));
      else resolve({ exitCode, stdout: Buffer.concat(chunks), complaint: complaintIn(stderr), stderr });
    });
    // git may exit without reading its input; its exit code tells why.
    child.stdin.on("error", () => {}).end(options.input);
  });
}

/** The output of a git command that has to succeed. Throws GitError. */
export async function git(args: readonly string[], options: GitOptions): Promise<Buffer> {
  return outputOf(await runGit(args, options));
}

export function outputOf({ exitCode, stdout, complaint }: GitResult): Buffer {
  if (exitCode !== 0) throw new GitError(complaint || `git exited with ${exitCode}`);
  return stdout;
}

/** Failures whose fix git leaves out, or gives in lines that are not shown. */
const EXPLANATIONS: [symptom: RegExp, explanation: string][] = [
  [
    /detected dubious ownership/,
    "it belongs to another user. If you trust it, run `git config --global --add safe.directory PATH` as the user that Veto runs as, with the path that git names",
  ],
  [
    /lazy fetching disabled|from promisor remote/,
    "it is a partial clone, which lacks files of its history. Name its origin instead, or run `git config --unset remote.origin.partialclonefilter && git fetch --refetch` there",
  ],
];

function complaintIn(stderr: string): string {
  const explanation = EXPLANATIONS.find(([symptom]) => symptom.test(stderr))?.[1];
  return ownLinesIn(stderr) + (explanation ? ` (${explanation})` : "");
}

function ownLinesIn(stderr: string): string {
  const lines = stderr.split(/[\r\n]+/).filter((line) => OWN_LINE.test(line));
  return [...new Set(lines)]
    .slice(0, 4)
    .map((line) => line.replace(/^(?:fatal|error): /, "").replace(/:\/\/[^/\s]*@/g, "://"))
    .join("; ")
    .slice(0, 1000);
}
