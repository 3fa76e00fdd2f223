import { isGreen, type Side } from "@veto/workspace";
import type { SandboxContext } from "./checks/check.ts";
import { secrets } from "./checks/secrets.ts";

/** Installs one side for runs that no check is waiting for. False if it may not have its secrets, or fails. */
export async function getReadyToRun(context: SandboxContext, side: Side): Promise<boolean> {
  if (context.rules.bootstrap?.secrets?.length) {
    const allowed = (await secrets(context)).secrets;
    if (!allowed) return false;
    context.runs.giveSecrets(allowed);
  }
  const install = await context.runs.bootstrap(side);
  return !install || isGreen(install);
}
