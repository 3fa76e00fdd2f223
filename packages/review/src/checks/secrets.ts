import { Fault, named, type Objection, type Secret, shellQuoted } from "@veto/core";
import { asCallerError } from "../caller-error.ts";
import { areSignedOff } from "../handover.ts";
import type { Review } from "../options.ts";
import { alteredInputs, itemFor } from "../repository/altered-inputs.ts";
import { type SandboxContext, type Seen, seen } from "./check.ts";

/** Bootstrap runs a change's install scripts, so it gets secrets only for inputs that a maintainer has accepted. */
export async function secrets(context: SandboxContext): Promise<Seen> {
  const { review, rules } = context;
  const names = [...new Set(rules.bootstrap?.secrets)];
  const values = await readSecrets(review, names);
  const objection = await objectionToInputs(context, names);
  const result = seen(
    objection ? [objection] : [],
    `bootstrap gets ${named(names)}, since its inputs are the trusted commit's`,
  );
  const isAllowed = !objection || (objection.item !== undefined && (await areSignedOff(review, [objection])));
  return isAllowed ? { ...result, secrets: values } : { ...result, halts: true };
}

async function readSecrets({ caller, subject }: Review, names: string[]): Promise<Secret[]> {
  const repo = subject.repo ?? "";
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
  const sides = await alteredInputs(context);
  const paths = [...new Set(sides.flatMap((side) => side.paths))].sort();
  if (paths.length === 0) return undefined;
  const what = `${named(paths)}, which bootstrap would read while it holds ${named(names)}`;
  if (context.review.assignment.task.kind === "finding") {
    const message = `the finding's commit alters ${what}; give it a base that contains the commit`;
    return { code: "reproducer_unusable", message };
  }
  const hint = context.rules.bootstrap?.inputs ? "" : "; set bootstrap.inputs, so that other files need no sign-off";
  const message = `the change alters ${what}${hint}`;
  return { code: "signoff_required", message, item: await itemFor(context.change.mirror, sides, names, message) };
}
