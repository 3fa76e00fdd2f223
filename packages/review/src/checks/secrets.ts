import { Fault, KINDS, named, type Objection, type Secret, shellQuoted, signoffsOn } from "@veto/core";
import { asCallerError, type Progress } from "../progress.ts";
import { alteredInputs, itemFor } from "../repository/altered-inputs.ts";
import { type CheckDefinition, type SandboxContext, seen } from "./check.ts";

/** Bootstrap runs a change's install scripts, so it gets secrets only for inputs that a maintainer has accepted. */
export const secrets: CheckDefinition<"sandbox"> = {
  name: "secrets",
  needs: "sandbox",
  kinds: KINDS,
  demandedBy: ({ bootstrap }) => Boolean(bootstrap?.secrets?.length),
  docs: { when: "`bootstrap.secrets` is set", reasons: ["secret_missing", "signoff_required"] },
  async run(context) {
    const { review, rules, workspace } = context;
    const names = [...new Set(rules.bootstrap?.secrets)];
    const values = await readSecrets(review, names);
    const objection = await objectionToInputs(context, names);
    if (!objection || (await isSignedOff(review, objection))) workspace.giveSecrets(values);
    else review.isHalted = true;
    return seen(objection ? [objection] : [], `bootstrap gets ${named(names)}, since its inputs are the base's`);
  },
};

async function readSecrets({ caller, evidence }: Progress, names: string[]): Promise<Secret[]> {
  const repo = evidence.subject.repo ?? "";
  const readings = (await caller.secrets?.(repo, names).catch(asCallerError)) ?? [];
  const unset = names.filter((name) => !readings.some((reading) => reading.name === name));
  if (unset.length > 0) {
    const command = `veto secret set ${unset[0]} --repo ${shellQuoted(repo)}`;
    throw new Fault("secret_missing", `bootstrap needs ${named(unset)}, which nobody has set: run \`${command}\``);
  }
  return readings.map((reading) => {
    if ("value" in reading) return reading;
    throw new Fault("internal_error", `the secret ${reading.name} cannot be read here: ${reading.unreadable}`);
  });
}

async function objectionToInputs(context: SandboxContext, names: string[]): Promise<Objection | undefined> {
  const altered = await alteredInputs(context);
  if (altered.paths.length === 0) return undefined;
  const what = `${named(altered.paths)}, which bootstrap would read while it holds ${named(names)}`;
  if (context.review.assignment.task.kind === "finding") {
    const message = `the finding's commit alters ${what}; give it a base that contains the commit`;
    return { code: "reproducer_unusable", message };
  }
  const hint = context.rules.bootstrap?.inputs ? "" : "; set bootstrap.inputs, so that other files need no sign-off";
  const message = `the change alters ${what}${hint}`;
  return { code: "signoff_required", message, item: await itemFor(context.change.mirror, altered, names, message) };
}

async function isSignedOff({ caller, assignment, evidence }: Progress, { item }: Objection): Promise<boolean> {
  if (!item || !caller.signoffs) return false;
  const review = { task: assignment.task, subject: evidence.subject };
  return (await signoffsOn(review, [item.item], caller.signoffs).catch(asCallerError)).length > 0;
}
