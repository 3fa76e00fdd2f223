import type { Limits } from "@veto/core";
import type { SandboxDriver } from "@veto/sandbox";

/** What the finalizer needs of the machine that it runs on. */
export interface Host {
  env: NodeJS.ProcessEnv;
  cwd: string;
  signal?: AbortSignal;
  /** A folder for throwaway trees. */
  scratch: string;
  /** Called only if there is something to run. */
  sandbox(): Promise<SandboxDriver>;
  limits: Limits;
  /** Whether bootstrap may use the network. Tests never do. */
  network: boolean;
  /** For what mac's format has no place for, such as why a draft is invalid. */
  note(text: string): void;
}
