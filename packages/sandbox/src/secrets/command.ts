import type { Command } from "../contract.ts";
import { Mask } from "./mask.ts";

type OnOutput = NonNullable<Command["onOutput"]>;

/**
 * A command line is open to every user of the host, so secrets travel as variables. They have other names until the
 * command's own shell runs, so that one named LD_PRELOAD never reaches the program that makes the sandbox.
 */
export function carrySecrets({ run, secrets = {} }: Command): { run: string; variables: Record<string, string> } {
  const carried = Object.entries(secrets).map(([name, value], at) => ({ name, value, carrier: `VETO_SECRET_${at}` }));
  return {
    run: carried.map(({ name, carrier }) => `export ${name}="$${carrier}"; unset ${carrier}; `).join("") + run,
    variables: Object.fromEntries(carried.map(({ carrier, value }) => [carrier, value])),
  };
}

/** Passes a command's output on with its secrets masked. `end` passes on what was held back. */
export function maskOutput({ secrets = {} }: Command, onOutput: OnOutput): { add: OnOutput; end(): void } {
  const values = Object.values(secrets);
  if (values.length === 0) return { add: onOutput, end() {} };
  const masks = { stdout: new Mask(values), stderr: new Mask(values) };
  return {
    add: (chunk, stream) => onOutput(masks[stream].add(chunk), stream),
    end() {
      for (const stream of ["stdout", "stderr"] as const) onOutput(masks[stream].end(), stream);
    },
  };
}
