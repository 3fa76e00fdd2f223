import type { Io } from "../../io.ts";
import { connect, waitFor } from "../fleet.ts";
import { hanging, printJson, printLines } from "../output/lines.ts";

/** A review can finish before the request reaches it, so only its manifest says whether it was withdrawn. */
export async function cancel(id: string, flags: { json?: boolean; wait: boolean }, io: Io): Promise<number> {
  const client = await connect(io);
  const { state } = await client.cancel(id);
  const outcome = flags.wait || state === "done" ? (await waitFor(client, id, io)).outcome : undefined;
  const isLate = outcome !== undefined && outcome !== "cancelled";
  if (flags.json) printJson(io, { id, state: outcome ? "done" : state, outcome });
  else
    printLines(io, [
      hanging("", `${id}  ${isLate ? `had already ended: ${outcome}` : (outcome ?? "is being cancelled")}`),
    ]);
  return isLate ? 1 : 0;
}
