import { VetoError } from "@veto/client";
import type { Manifest } from "@veto/core";
import type { Command } from "commander";
import type { Io } from "../../io.ts";
import { jsonOption } from "../../options.ts";
import { connect, waitFor } from "../fleet.ts";
import { hanging, printJson, printLines } from "../output/lines.ts";

export function cancelCommand(command: Command, io: Io): void {
  command
    .argument("<id>")
    .option("--no-wait", "return without waiting for the review to end")
    .addOption(jsonOption())
    .addHelpText("after", "\nExit codes: 0 it is cancelled; 1 it had already ended in another way.")
    .action((id, flags) => cancel(id, flags, io).then(io.setExitCode));
}

/** A review can finish before the request reaches it, so only its manifest says whether it was withdrawn. */
async function cancel(id: string, flags: { json?: boolean; wait: boolean }, io: Io): Promise<number> {
  const client = await connect(io);
  const { state } = await client.cancel(id);
  const manifest = flags.wait || state === "done" ? await waitFor(client, id, io).catch(unlessForbidden) : undefined;
  const outcome = manifest?.outcome;
  const isLate = outcome ? outcome !== "cancelled" : state === "done";
  const summary = isLate ? `had already ended${outcome ? `: ${outcome}` : ""}` : (outcome ?? "is being cancelled");
  if (flags.json) printJson(io, { id, state: outcome ? "done" : state, outcome });
  else printLines(io, [hanging("", `${id}  ${summary}`)]);
  return isLate ? 1 : 0;
}

/** A token may be allowed to cancel and not to read. */
function unlessForbidden(error: unknown): Manifest | undefined {
  if (error instanceof VetoError && error.status === 403) return undefined;
  throw error;
}
