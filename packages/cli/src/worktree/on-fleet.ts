import { type VetoClient, VetoError } from "@veto/client";
import type { Task } from "@veto/core";
import type { Io } from "../io.ts";
import { connect, waitFor } from "../reviews/fleet.ts";
import { note } from "../reviews/output/lines.ts";
import { patchField } from "../reviews/tasks/files.ts";
import type { Venue } from "./contract.ts";
import { httpsAddress, unpushedPatch } from "./unpushed-patch.ts";

const CANCEL_WITHIN_MS = 3000;

/** A worker cannot fetch from a laptop, so all that the base lacks travels as one patch. */
export async function openFleetVenue(io: Io): Promise<Venue> {
  const client = await connect(io);
  const interruption = io.interruption();
  const blobs = { put: (bytes: Uint8Array) => client.putBlob(bytes) };
  return {
    origin: "fleet",
    blobs,
    async taskFor(change) {
      const { repo, base, branch, patch } = await unpushedPatch(change, io.env);
      note(io, `Sending the changes since ${branch} to the fleet at ${client.url}.`);
      return {
        kind: "patch",
        repo,
        base,
        refs: { base: branch },
        patch: await patchField(patch, blobs),
        // The label keeps it out of the inbox: a sign-off is for a pull request.
        labels: { title: change.title, worktree: "true" },
      };
    },
    async admit() {},
    async review(task, progressPrefix = "", { signal = interruption, onProgress } = {}) {
      const id = await submit(client, task);
      try {
        return await waitFor(client, id, io, { signal, onProgress, progressPrefix });
      } catch (error) {
        if (!signal.aborted) throw error;
        // Nobody will read its result, so it need not hold a worker.
        await client.cancel(id, { signal: AbortSignal.timeout(CANCEL_WITHIN_MS) }).catch(() => undefined);
        throw signal.reason;
      }
    },
    async close() {},
  };
}

/** People clone over SSH what a fleet knows by its HTTPS address. */
async function submit(client: VetoClient, task: Task): Promise<string> {
  const send = async (sent: Task): Promise<string> => (await client.submit(sent))[0]?.id ?? "";
  try {
    return await send(task);
  } catch (error) {
    const repo = task.kind === "patch" && task.repo !== undefined && httpsAddress(task.repo);
    if (!repo || task.kind !== "patch" || !(error instanceof VetoError) || error.status !== 400) throw error;
    return send({ ...task, repo });
  }
}
