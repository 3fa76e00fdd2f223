import type { Limits } from "@veto/core";
import type { Trace } from "./reads/trace.ts";

export interface SandboxOptions {
  /** A folder of Veto's own for throwaway trees, on the same file system as the layers. */
  scratch: string;
  /** The worker's variables: its PATH, proxy settings, VETO_SANDBOX_ENV and VETO_SANDBOX_MOUNTS. */
  env: NodeJS.ProcessEnv;
  /** Paths that stay invisible even if they lie inside a folder that is mounted, such as the data folder. */
  hidden?: string[];
  /** --unsafe-no-sandbox: commands run directly on the host, in a copy of the tree. */
  unsafe?: boolean;
  /** False copies layers even where overlays work. */
  overlays?: boolean;
}

export interface SandboxDriver {
  readonly kind: "bubblewrap" | "none";
  readonly overlays: boolean;
  /** Changes when the programs that a command would find change. Part of cache keys. */
  readonly toolchain: string;
  /** How each limit is enforced on this machine, for the manifest. */
  readonly enforcement: Record<string, string>;
  open(tree: TreeSpec): Promise<Sandbox>;
  openLoopback(): Promise<Loopback>;
}

/** A private network that several commands share. With --unsafe-no-sandbox it is the host's. */
export interface Loopback {
  /** The words that go before a program, to start it there. */
  readonly enter: string[];
  close(): void;
}

/** An unpacked image, which commands see read-only in place of the host's system and toolchain. */
export interface RootImage {
  root: string;
  /** Its ENV. */
  variables: Record<string, string>;
  /** Folders that each command gets a writable copy of, besides /run and /var/tmp. */
  volumes: string[];
}

export interface TreeSpec {
  /** Host folders that make up the tree, later ones on top. Their content is never written, but see `borrowLayer`. */
  layers: string[];
  /** Host folders shown read-only at absolute paths outside the tree, such as a repository's objects. */
  mounts?: { source: string; target: string }[];
  /** An absolute path that also leads to the tree, for files that name their old place. Dropped if it is taken. */
  alias?: string;
  /** It needs bubblewrap. */
  image?: RootImage | undefined;
}

/**
 * One writable tree, always at the same path inside the sandbox. What a command writes there is seen by the next.
 * Paths are relative to its root, and no method follows a link out of it.
 */
export interface Sandbox {
  /** Where commands see the tree. With --unsafe-no-sandbox, that differs from one tree to the next. */
  readonly root: string;
  /** Throws a `sandbox_unavailable` Fault if the command could not be started, and the signal's reason on an abort. */
  run(command: Command): Promise<Execution>;
  /** The regular files that match a path or a glob, sorted. */
  find(pattern: string): Promise<string[]>;
  /** The host's path of a regular file, good until the next command or the end of the sandbox. Do not resolve it. */
  locate(path: string): Promise<string | undefined>;
  write(path: string, entry: { bytes: Uint8Array; executable: boolean } | { link: string }): Promise<void>;
  /** Removes whatever is at the path, be it a file, a link or a folder. */
  remove(path: string): Promise<void>;
  /** Another sandbox, with a copy of the tree as it is now, and with this one's image unless it is given another. */
  fork(image?: RootImage): Promise<Sandbox>;
  /**
   * Ends the sandbox, and leaves what it holds at `folder`, to be used as a layer. With overlays that is only what
   * was written, so always stack it on layers that hold the files which this sandbox started with.
   */
  keep(folder: string): Promise<void>;
  dispose(): Promise<void>;
}

export interface Command {
  run: string;
  /** Default: sh. */
  shell?: "sh" | "bash";
  /** It may reach public hosts, the worker's registries and VETO_BOOTSTRAP_HOSTS. */
  network?: boolean;
  /** Default: one of its own, which a networked command always has. */
  loopback?: Loopback | undefined;
  /** Variables that are kept off every command line, and masked in all output. `eraseSecrets` takes them out of files. */
  secrets?: Record<string, string> | undefined;
  /** Asks for a `trace`. */
  watch?: boolean | undefined;
  timeoutMs: number;
  /** Ends the command after this long with no output. */
  stallMs?: number;
  limits: Limits;
  /** Keeps that stream by itself too, apart from the log, up to so many bytes. */
  capture?: { stdout?: number; stderr?: number };
  /** Sees all output, also what the log cuts. */
  onOutput?: (chunk: Buffer, stream: "stdout" | "stderr") => void;
  signal?: AbortSignal;
}

export interface Execution {
  /** `exited` covers a death by signal too, as 128 plus its number. The others mean that a limit ended it. */
  ending: "exited" | "timeout" | "stalled" | "memory" | "processes" | "disk";
  exitCode: number | null;
  /** Both streams as they arrived. Past `limits.log_mb`, the start and the end with a note between. */
  log: Buffer;
  stdout?: Captured;
  stderr?: Captured;
  durationMs: number;
  /** Present for a networked command in a sandbox. */
  hosts?: Hosts;
  /** What it read and wrote. Absent where this machine cannot watch it, or may have missed something. */
  trace?: Trace | undefined;
}

/** Sorted lists of HOST:PORT, as a command named them. One host can be both reached and failed. */
export interface Hosts {
  reached: string[];
  /** Private ones that neither the worker's settings nor VETO_BOOTSTRAP_HOSTS name. */
  refused: string[];
  /** Those with no address or no connection, and those that answered plain HTTP with a 5xx or a 429. */
  failed: string[];
}

export interface Captured {
  bytes: Buffer;
  /** There was more than the capture allowed. */
  cut: boolean;
}
