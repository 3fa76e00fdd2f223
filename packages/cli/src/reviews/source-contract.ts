import type { VetoClient } from "@veto/client";
import type { Manifest, Task } from "@veto/core";

/** Where reviews are looked up and made: a fleet, or this machine by itself. */
export interface Source extends Pick<VetoClient, "get" | "attestation" | "blob" | "listAll" | "series" | "keys"> {
  origin: "fleet" | "local";
  wait(id: string): Promise<Manifest>;
  review(task: Task): Promise<Manifest>;
  close(): void;
}
