// A laptop may run macOS or Windows, so all that needs Linux is loaded only once it is known to be of use.
import { Fault, InputError } from "@veto/core";
import { commitWorktree } from "@veto/git";
import { findProgram } from "@veto/installation";
import { Option } from "commander";
import type { Io } from "../io.ts";
import type { Unpushed, Venue } from "./contract.ts";

export interface VenueFlags {
  unsafeNoSandbox?: boolean;
  fleet?: boolean;
}

export const fleetOption = (): Option =>
  new Option("--fleet", "send the work tree to the fleet, even if this machine has a sandbox").conflicts(
    "unsafeNoSandbox",
  );

/** This machine if it has a sandbox, and otherwise the fleet at VETO_URL. */
export async function chooseOrigin(io: Io, flags: VenueFlags): Promise<Venue["origin"]> {
  if (flags.fleet) return "fleet";
  if (flags.unsafeNoSandbox) return "local";
  if (io.env.VETO_URL) return (await hasSandbox(io.env)) ? "local" : "fleet";
  if (process.platform === "linux") return "local";
  throw new InputError(
    "Veto's sandbox needs Linux. To review on your team's fleet, set VETO_URL, and VETO_TOKEN to a token with the scopes read and submit",
  );
}

async function hasSandbox(env: NodeJS.ProcessEnv): Promise<boolean> {
  if (process.platform !== "linux" || !findProgram("bwrap", env)) return false;
  const { openSandbox, sandboxOptions } = await import("@veto/sandbox");
  try {
    await openSandbox(sandboxOptions(env));
    return true;
  } catch (error) {
    if (error instanceof Fault) return false;
    throw error;
  }
}

export async function openVenue(origin: Venue["origin"], io: Io, flags: VenueFlags): Promise<Venue> {
  if (origin === "fleet") return (await import("./on-fleet.ts")).openFleetVenue(io);
  const { openLocalChecker } = await import("../reviews/local/checker.ts");
  return {
    ...(await openLocalChecker(io, flags)),
    origin,
    taskFor: async ({ root, head, base, title }) => ({
      kind: "commit",
      repo: root,
      head,
      ...(base !== undefined && { base }),
      labels: { title },
    }),
  };
}

/** The files as they are on disk. */
export async function worktreeAt(root: string, io: Io): Promise<Unpushed> {
  return { root, head: await commitWorktree(root, io.env), title: "The work tree" };
}
