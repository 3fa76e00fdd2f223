import { DEFAULT_POLICY, messageOf } from "@veto/core";
import { readSettings } from "@veto/fleet";
import type { Host } from "@veto/interop";
import { finalizeReview } from "@veto/interop";
import { openSandbox, sandboxOptions } from "@veto/sandbox";
import type { Command } from "commander";
import type { Io } from "../io.ts";
import { plain } from "../terminal.ts";

export function macCommand(command: Command, io: Io): void {
  command
    .command("finalize")
    .description("check the review in MAC_TASK_WORKSPACE independently, and sign mac-evidence.json")
    .action(() => finalize(io).then(io.setExitCode));
}

/** mac knows two exits: 0 for a signed verdict, a rejection too, and 1 for none. */
async function finalize(io: Io): Promise<number> {
  const note = (text: string): void => void io.stderr.write(`${plain(text)}\n`);
  try {
    await finalizeReview(hostOf(io, note));
    return 0;
  } catch (error) {
    note(`${messageOf(error)}\nreview finalizer did not produce mac-evidence.json`);
    return 1;
  }
}

function hostOf(io: Io, note: Host["note"]): Host {
  const { env, cwd } = io;
  const { allowNetwork, caps } = readSettings(env);
  const isSet = ([name]: [string, number]): boolean =>
    name !== "timeout_s" && !!env[`VETO_MAX_${name.toUpperCase()}`]?.trim();
  const limits = Object.fromEntries(Object.entries(caps).filter(isSet));
  const options = sandboxOptions({ ...env, MAC_ATTESTATION_KEY: undefined });
  return {
    env,
    cwd,
    scratch: options.scratch,
    note,
    signal: io.interruption(),
    sandbox: () => openSandbox(options),
    // mac has no policy to ask for more in, so the ceilings that the operator has set are the limits.
    limits: { ...DEFAULT_POLICY.limits, ...limits },
    network: allowNetwork,
  };
}
