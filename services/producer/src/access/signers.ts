// Which of a review's items a caller may answer.
import { itemsToSignOff, type Manifest, signoffsToWithdraw } from "@veto/core";
import type { Fleet } from "@veto/fleet";
import { Refusal } from "../problem.ts";
import type { Identity } from "./tokens.ts";

export async function permittedSignoffs(
  _fleet: Fleet,
  caller: Identity,
  manifest: Manifest,
  typed: string[] | undefined,
): Promise<string[]> {
  const asked = itemsToSignOff(manifest, typed);
  if (!caller.operator && caller.name === manifest.submitter) {
    throw new Refusal(
      403,
      `${caller.name} submitted this review, and so cannot sign it off. A token of another name with the scope "signoff" can`,
    );
  }
  return asked;
}

export async function permittedWithdrawals(
  fleet: Fleet,
  _caller: Identity,
  manifest: Manifest,
  typed: string[] | undefined,
): Promise<string[]> {
  const asked = await signoffsToWithdraw(manifest, typed, fleet.store().tenant(manifest.tenant).signoffs);
  return asked.map(({ item }) => item);
}
