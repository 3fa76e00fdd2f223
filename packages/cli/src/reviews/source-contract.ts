import type { VetoClient } from "@veto/client";
import type { Manifest, SignoffRequest, Task, WithdrawalRequest } from "@veto/core";

/** Where reviews are looked up and made: a fleet, or this machine by itself. */
export interface Source
  extends Pick<
    VetoClient,
    | "get"
    | "follow"
    | "attestation"
    | "blob"
    | "listAll"
    | "audit"
    | "series"
    | "keys"
    | "flakyTests"
    | "addFlakyTest"
    | "removeFlakyTest"
    | "secrets"
    | "setSecret"
    | "removeSecret"
  > {
  origin: "fleet" | "local";
  wait(id: string): Promise<Manifest>;
  review(task: Task): Promise<Manifest>;
  /** Returns the manifest of the new review. */
  signOff(id: string, request: SignoffRequest): Promise<Manifest>;
  withdrawSignoff(id: string, request: WithdrawalRequest): Promise<Manifest>;
  close(): void;
}
